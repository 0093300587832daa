import * as z from 'zod';
import { util } from 'zod/v4/core';
import { DefinitionError } from '../definition-error.ts';
import { checksOf, lengthLimits, refuseChecks } from './checks.ts';
import { applyOptions } from './field-options.ts';
import { numberSchema } from './number.ts';
import { keyRules } from './record-keys.ts';
import { withRules, type OpenApiSchema } from './schema.ts';
import { stringSchema } from './string.ts';
import { unsupported } from './unsupported.ts';
import { unwrap } from './wrappers.ts';

/** The schemas being converted further out, by which recursion is noticed. */
type Ancestors = readonly z.core.$ZodType[];

/** Catches recursion through a function, which makes a new schema at each level. */
const maxDepth = 64;

/** The CRD schema that accepts what `schema` accepts. Whatever is not listed here is refused. */
export function toOpenApi(schema: z.core.$ZodType, path: string, ancestors: Ancestors = []): OpenApiSchema {
  const { inner, keywords, options } = unwrap(schema, path);
  if (ancestors.includes(inner) || ancestors.length > maxDepth) throw unsupported('recursion', path);
  const bare = bareSchema(inner, path, [...ancestors, inner]);
  if (bare.enum && keywords.nullable) {
    throw new DefinitionError(path, 'the API server refuses null for any enum; use .optional()');
  }
  const complete = applyOptions({ ...keywords, ...bare }, options, path);
  return Object.fromEntries(Object.entries(complete).filter(([, value]) => value !== undefined));
}

function bareSchema(schema: z.core.$ZodTypes, path: string, ancestors: Ancestors): OpenApiSchema {
  const { def } = schema._zod;
  if (def.type === 'string') return stringSchema(schema, path);
  if (def.type === 'number') return numberSchema(schema, path);
  if (def.type === 'array') {
    const { min, max } = lengthLimits(checksOf(schema, path), path);
    return { type: 'array', minItems: min, maxItems: max, items: member(def.element, `${path}[*]`, ancestors) };
  }
  refuseChecks(schema, path);
  switch (def.type) {
    case 'boolean':
      return { type: 'boolean' };
    case 'enum':
      return enumSchema(util.getEnumValues(def.entries), path);
    case 'literal':
      return enumSchema(def.values, path);
    case 'unknown':
      return { nullable: true, 'x-kubernetes-preserve-unknown-fields': true };
    case 'object':
      return objectSchema(def, path, ancestors);
    case 'record':
      return recordSchema(def, path, ancestors);
    case 'union':
      return intOrStringSchema(def, path, ancestors);
    default:
      throw unsupported(def.type, path);
  }
}

/** An item of a list or a value of a record. */
function member(schema: z.core.$ZodType, path: string, ancestors: Ancestors): OpenApiSchema {
  if (unwrap(schema, path).optional) {
    throw new DefinitionError(path, 'only a field of an object can be left out; remove .optional() or .default()');
  }
  return toOpenApi(schema, path, ancestors);
}

function enumSchema(values: unknown[], path: string): OpenApiSchema {
  const [type, other] = new Set(values.map((value) => (Number.isSafeInteger(value) ? 'integer' : typeof value)));
  if (other || (type !== 'string' && type !== 'integer' && type !== 'boolean')) {
    throw new DefinitionError(path, 'an enum needs values of one type; use all strings, all integers or all booleans');
  }
  return { type, enum: [...values] };
}

function objectSchema(def: z.core.$ZodObjectDef, path: string, ancestors: Ancestors): OpenApiSchema {
  const others = def.catchall && unwrap(def.catchall, path);
  const othersType = others?.inner._zod.def.type ?? 'never';
  if (!['never', 'unknown'].includes(othersType) || others?.options.length) throw unsupported('catchall', path);
  if (others) refuseChecks(others.inner, path);
  const fields = Object.entries(def.shape);
  const required = fields.filter(([name, each]) => !unwrap(each, `${path}.${name}`).optional).map(([name]) => name);
  return {
    type: 'object',
    required: required.length > 0 ? required : undefined,
    properties: Object.fromEntries(fields.map(([name, each]) => [name, toOpenApi(each, `${path}.${name}`, ancestors)])),
    'x-kubernetes-preserve-unknown-fields': othersType === 'unknown' || undefined,
  };
}

function recordSchema(def: z.core.$ZodRecordDef, path: string, ancestors: Ancestors): OpenApiSchema {
  if (def.mode === 'loose') throw new DefinitionError(path, 'a CRD checks every key of a record; use z.record()');
  const key = member(def.keyType, `${path} (keys)`, ancestors);
  if (key.enum && !('partial' in def && def.partial)) {
    throw new DefinitionError(path, 'z.record() with enum keys needs every key; use z.object() or z.partialRecord()');
  }
  const additionalProperties = member(def.valueType, `${path}.*`, ancestors);
  return withRules({ type: 'object', additionalProperties }, keyRules(key, path));
}

function intOrStringSchema(def: z.core.$ZodUnionDef, path: string, ancestors: Ancestors): OpenApiSchema {
  const sides = def.options.map((option) => member(option, path, ancestors));
  const integer = sides.find(({ type }) => type === 'integer');
  const string = sides.find(({ type }) => type === 'string');
  if (sides.length !== 2 || !integer || !string) throw unsupported('union', path);
  // The two sides share one schema, which works for limits that apply to one type only.
  const { type, format, ...limits } = { ...integer, ...string };
  const shared = Object.keys(limits).find((keyword) => !/^(min|max|exclusive|multipleOf|pattern|allOf)/.test(keyword));
  if (shared ?? string.format) {
    throw new DefinitionError(
      path,
      `the sides of an int-or-string take bounds, lengths and patterns, not ${shared ?? 'format'}; describe or limit the union as a whole`,
    );
  }
  return { ...limits, anyOf: [{ type: 'integer' }, { type: 'string' }], 'x-kubernetes-int-or-string': true };
}
