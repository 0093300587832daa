import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { $ZodType } from 'zod/v4/core';
import { DefinitionError } from '../definition-error.ts';
import { optionsOn } from '../field.ts';
import type { FieldOptions } from '../options.ts';
import { refuseChecks } from './checks.ts';
import type { OpenApiSchema } from './schema.ts';
import { unsupported } from './unsupported.ts';

/** A schema with `.optional()`, `.default()` and their like peeled off, and what they said. */
export interface Unwrapped {
  inner: z.core.$ZodTypes;
  /** Whether an author may leave the field out. */
  optional: boolean;
  keywords: Pick<OpenApiSchema, 'title' | 'description' | 'example' | 'default' | 'nullable'>;
  /** From each call of `field`, innermost first. */
  options: FieldOptions[];
}

const json = z.json();

export function unwrap(schema: z.core.$ZodType, path: string): Unwrapped {
  if (!(schema instanceof $ZodType)) throw new DefinitionError(path, 'must be a Zod schema, as z.string()');
  const { def } = schema._zod;
  if ('coerce' in def && def.coerce) throw unsupported('coerce', path);
  const layer = peel(schema as z.core.$ZodTypes, path);
  if (def.error && def.type !== 'custom') throw unsupported('error', path);
  if (layer.inner !== schema) refuseChecks(schema, path);
  return {
    ...layer,
    keywords: { ...layer.keywords, ...metadataOf(schema, path) },
    options: [...layer.options, ...optionsOn(schema)],
  };
}

function peel(schema: z.core.$ZodTypes, path: string): Unwrapped {
  const { def } = schema._zod;
  switch (def.type) {
    case 'readonly':
      return unwrap(def.innerType, path);
    case 'optional':
      return { ...unwrap(def.innerType, path), optional: true };
    case 'nonoptional':
      return { ...unwrap(def.innerType, path), optional: false };
    case 'nullable': {
      const inner = unwrap(def.innerType, path);
      return { ...inner, keywords: { ...inner.keywords, nullable: true } };
    }
    case 'default':
    case 'prefault': {
      const inner = unwrap(def.innerType, path);
      return { ...inner, optional: true, keywords: { ...inner.keywords, default: defaultOf(def, path) } };
    }
    default:
      return { inner: schema, optional: false, keywords: {}, options: [] };
  }
}

function metadataOf(schema: z.core.$ZodType, path: string): Unwrapped['keywords'] {
  const metadata = z.globalRegistry.get(schema) ?? {};
  const unknown = Object.keys(metadata).find((key) => !['title', 'description', 'example'].includes(key));
  if (unknown) {
    throw new DefinitionError(
      path,
      `.meta() takes title, description and example, not ${unknown}; Kubernetes options go in field(schema, options)`,
    );
  }
  return metadata;
}

function defaultOf(def: z.core.$ZodDefaultDef | z.core.$ZodPrefaultDef, path: string): unknown {
  // A getter, which calls the author's function if there is one.
  const value = def.defaultValue;
  if (!isDeepStrictEqual(value, def.defaultValue)) {
    throw new DefinitionError(path, 'the default differs each time; use a constant, or choose it in the reconciler');
  }
  if (value === null || !json.safeParse(value).success) {
    throw new DefinitionError(path, 'a default must be plain JSON other than null; for none, use .optional()');
  }
  const parsed = z.safeParse(def.innerType, value);
  const problem = parsed.success ? strippedField(value, parsed.data) : parsed.error.issues[0]?.message;
  if (problem) throw new DefinitionError(path, `the default ${JSON.stringify(value)} fails its own schema: ${problem}`);
  return value;
}

/** Zod strips unknown fields, whereas the server refuses a default that has any. */
function strippedField(given: unknown, parsed: unknown): string | undefined {
  if (typeof given !== 'object' || given === null) return undefined;
  const kept = parsed as Record<string, unknown>;
  return Object.entries(given)
    .map(([key, value]) => (Object.hasOwn(kept, key) ? strippedField(value, kept[key]) : `unknown field ${key}`))
    .find(Boolean);
}
