import type { KindDefinition } from '../define-kind.ts';
import { METADATA_FIELDS } from '../object-meta.ts';
import type { OpenApiSchema } from '../openapi/schema.ts';
import { shown, type Fault, type Path } from './fault.ts';
import { oncePer } from './once-per.ts';
import { isRecord } from './walk.ts';

const MAX_ANNOTATION_BYTES = 256 * 1024;
const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const DNS_NAME = `${DNS_LABEL}(\\.${DNS_LABEL})*`;
const WORD = '[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?';
const ENDS = 'beginning and ending with a letter or digit';

const FORMS = {
  name: [new RegExp(`^(?=.{1,253}$)${DNS_NAME}$`), `use up to 253 lower-case letters, digits, - and ., ${ENDS}`],
  namespace: [new RegExp(`^(?=.{0,63}$)(${DNS_LABEL})?$`), `use up to 63 lower-case letters, digits and -, ${ENDS}`],
  key: [
    new RegExp(`^((?=[^/]{1,253}/)${DNS_NAME}/)?${WORD}$`),
    `use up to 63 letters, digits, -, _ and ., ${ENDS}, after an optional prefix such as example.com/`,
  ],
  'label value': [new RegExp(`^(${WORD})?$`), `use up to 63 letters, digits, -, _ and ., ${ENDS}`],
} as const;

/** The kind's schema, with the fields that every object has. */
export const wholeSchemaOf = oncePer(({ apiVersion, kind, openApi }: KindDefinition): OpenApiSchema => {
  const metadata: OpenApiSchema = {
    type: 'object',
    properties: {
      ...METADATA_FIELDS,
      ...openApi.properties?.metadata?.properties,
    },
  };
  return {
    ...openApi,
    required: ['apiVersion', 'kind', 'metadata', ...(openApi.required ?? [])],
    properties: {
      ...openApi.properties,
      apiVersion: { type: 'string', enum: [apiVersion] },
      kind: { type: 'string', enum: [kind] },
      metadata,
    },
  };
});

/** With a name such as the API server would make of `generateName`. */
export function named(metadata: Record<string, unknown>): Record<string, unknown> {
  const { name = '', generateName } = metadata;
  const generates = name === '' && typeof generateName === 'string' && generateName !== '';
  return generates ? { ...metadata, name: `${generateName.slice(0, 58)}xxxxx` } : metadata;
}

/** The rules that no schema states. Values of the wrong type are left to the schema. */
export function metadataFaults(metadata: Record<string, unknown>, scope: KindDefinition['scope']): Fault[] {
  const { name, namespace, labels, annotations, finalizers } = metadata;
  const check = (form: keyof typeof FORMS, value: unknown, ...path: Path): Fault[] => {
    const [pattern, fix] = FORMS[form];
    if (typeof value !== 'string' || pattern.test(value)) return [];
    return [{ path: ['metadata', ...path], problem: `${shown(value)} is not a valid ${form}`, fix }];
  };
  const entriesOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);
  const bytes = entriesOf(annotations)
    .flat()
    .reduce<number>((sum, each) => sum + (typeof each === 'string' ? Buffer.byteLength(each) : 0), 0);
  const tooLarge = { problem: `hold ${bytes} bytes`, fix: `keep them within ${MAX_ANNOTATION_BYTES}` };

  return [
    ...(name === undefined ? [{ path: ['metadata', 'name'], problem: 'is required', fix: 'add it' }] : []),
    ...check('name', name, 'name'),
    ...(scope === 'Namespaced' ? check('namespace', namespace, 'namespace') : []),
    ...entriesOf(labels).flatMap(([key, value]) => [
      ...check('key', key, 'labels', key),
      ...check('label value', value, 'labels', key),
    ]),
    ...entriesOf(annotations).flatMap(([key]) => check('key', key.toLowerCase(), 'annotations', key)),
    ...(bytes > MAX_ANNOTATION_BYTES ? [{ path: ['metadata', 'annotations'], ...tooLarge }] : []),
    ...(Array.isArray(finalizers) ? finalizers.flatMap((each, index) => check('key', each, 'finalizers', index)) : []),
  ];
}
