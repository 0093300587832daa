import { Ajv, type DefinedError, type ValidateFunction } from 'ajv';
import * as z from 'zod';
import type { KindDefinition } from '../define-kind.ts';
import type { Path } from './fault.ts';
import { jsonSchemaFor } from './json-schema.ts';
import { oncePer } from './once-per.ts';
import { isRecord } from './walk.ts';

/** Those that a Zod schema turns into. Any other format is left to the API server. */
const FORMATS: Record<string, z.ZodType> = {
  byte: z.base64(),
  cidr: z.union([z.cidrv4(), z.cidrv6()]),
  date: z.iso.date(),
  'date-time': z.iso.datetime({ offset: true }),
  hostname: z.hostname(),
  ipv6: z.ipv6(),
  uri: z.url(),
};

const wholeValidatorOf = oncePer((kind: KindDefinition) => compile(jsonSchemaFor(kind)));
/** Few manifests have a status, whose schema is slow to compile. */
const statuslessValidatorOf = oncePer((kind: KindDefinition) => {
  const properties = { ...kind.openApi.properties, status: {} };
  return compile(jsonSchemaFor({ ...kind, openApi: { ...kind.openApi, properties } }));
});

export interface Violation {
  path: Path;
  error: DefinedError;
}

/** Where the object breaks its kind's JSON Schema. */
export function violationsOf(kind: KindDefinition, object: object): Violation[] {
  const validate = 'status' in object ? wholeValidatorOf(kind) : statuslessValidatorOf(kind);
  validate(object);
  const errors = (validate.errors ?? []) as DefinedError[];
  return errors.map((error) => ({ path: pathOf(error.instancePath, object), error }));
}

function compile(schema: object): ValidateFunction {
  const formats = Object.entries(FORMATS).map(
    ([name, format]) => [name, (text: string) => format.safeParse(text).success] as const,
  );
  return new Ajv({
    allErrors: true,
    verbose: true,
    ownProperties: true,
    strict: false,
    strictNumbers: true,
    logger: false,
    validateSchema: false,
    meta: false,
    // Tidying the generated code costs more at each start than it ever saves.
    code: { optimize: false },
    // Patterns are written without flags.
    unicodeRegExp: false,
    formats: Object.fromEntries(formats),
  }).compile(schema);
}

function pathOf(pointer: string, root: unknown): Path {
  let value = root;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const step = isRecord(value) ? key : Number(key);
      value = (value as Record<string, unknown>)[key];
      return step;
    });
}
