import * as z from 'zod';
import { util } from 'zod/v4/core';
import { DefinitionError } from '../definition-error.ts';
import { checksOf } from './checks.ts';
import { withRules, type OpenApiSchema } from './schema.ts';
import { unsupported } from './unsupported.ts';

interface Bound {
  value: number;
  inclusive: boolean;
}

export function numberSchema(schema: z.core.$ZodType, path: string): OpenApiSchema {
  const result: OpenApiSchema = { type: 'number' };
  const lower: Bound[] = [];
  const upper: Bound[] = [];
  for (const check of checksOf(schema, path)) {
    if (check.check === 'greater_than') lower.push({ value: Number(check.value), inclusive: check.inclusive });
    else if (check.check === 'less_than') upper.push({ value: Number(check.value), inclusive: check.inclusive });
    else if (check.check === 'multiple_of') result.multipleOf = multiple(result.multipleOf, Number(check.value), path);
    else if (check.check === 'number_format') {
      // Even z.int() has a range: beyond it, JSON.parse would silently round what the server stored.
      const [min, max] = util.NUMBER_FORMAT_RANGES[check.format];
      if (check.format === 'float64') continue;
      if (check.format === 'float32') throw new DefinitionError(path, 'a CRD has no 32-bit floats; use z.number()');
      lower.push({ value: min, inclusive: true });
      upper.push({ value: max, inclusive: true });
      Object.assign(result, { type: 'integer', format: check.format === 'int32' ? 'int32' : 'int64' });
    } else throw unsupported(check.check, path);
  }
  return bounded(bounded(result, tightest(lower, 1), 'minimum'), tightest(upper, -1), 'maximum');
}

function multiple(earlier: number | undefined, value: number, path: string): number {
  if (earlier !== undefined) throw new DefinitionError(path, 'a number can have one .multipleOf(); combine them');
  if (!Number.isInteger(value) || value <= 0) {
    throw new DefinitionError(path, '.multipleOf() needs a positive whole number in a CRD; count in a smaller unit');
  }
  return value;
}

function tightest(bounds: Bound[], direction: 1 | -1): Bound | undefined {
  return bounds
    .filter(({ value }) => value !== -direction * Infinity)
    .toSorted((a, b) => direction * (b.value - a.value) || Number(a.inclusive) - Number(b.inclusive))[0];
}

function bounded(schema: OpenApiSchema, bound: Bound | undefined, side: 'minimum' | 'maximum'): OpenApiSchema {
  if (!bound) return schema;
  const { value, inclusive } = bound;
  const isMinimum = side === 'minimum';
  if (Number.isSafeInteger(value)) {
    return {
      ...schema,
      [side]: value,
      ...(!inclusive && { [isMinimum ? 'exclusiveMinimum' : 'exclusiveMaximum']: true }),
    };
  }
  if (schema.type === 'integer') return { ...schema, [side]: isMinimum ? Math.ceil(value) : Math.floor(value) };
  // For a whole value the server casts the bound to 64 bits: `minimum: 0.5` would let 0 in, and 1e20 would overflow.
  const literal = Number.isInteger(value) ? value.toExponential() : value;
  const comparison = `${isMinimum ? '>' : '<'}${inclusive ? '=' : ''} ${literal}`;
  return withRules(schema, [{ rule: `self ${comparison}`, message: `must be ${comparison}` }]);
}
