import type * as z from 'zod';
import { unsupported } from './unsupported.ts';

export type Check = z.core.$ZodChecks['_zod']['def'];

/** These only write to Zod's registry, which is read separately. */
const metadataChecks = ['describe', 'meta'];
/** Zod itself puts a `when` on these. */
const lengthChecks = ['min_length', 'max_length', 'length_equals'];

/** Every check on a schema. `z.int()`, `z.uuid()` and their like are their own first check. */
export function checksOf(schema: z.core.$ZodType, path: string): Check[] {
  const { def } = schema._zod;
  const all = [...('check' in def ? [def] : []), ...(def.checks ?? []).map((check) => check._zod.def)] as Check[];
  for (const check of all) {
    if ((check.check as string) === 'custom') throw unsupported('custom', path);
    if (check.error) throw unsupported('error', path);
    if (check.when && !lengthChecks.includes(check.check)) throw unsupported('when', path);
  }
  return all.filter(({ check }) => !metadataChecks.includes(check));
}

export function refuseChecks(schema: z.core.$ZodType, path: string): void {
  const [first] = checksOf(schema, path);
  if (first) throw unsupported(first.check, path);
}

/** The tightest of the length checks; any other check is refused. */
export function lengthLimits(checks: Check[], path: string): { min?: number; max?: number } {
  const minima: number[] = [];
  const maxima: number[] = [];
  for (const check of checks) {
    if (check.check === 'min_length') minima.push(check.minimum);
    else if (check.check === 'max_length') maxima.push(check.maximum);
    else if (check.check === 'length_equals') {
      minima.push(check.length);
      maxima.push(check.length);
    } else throw unsupported(check.check, path);
  }
  return {
    min: minima.length > 0 ? Math.max(...minima) : undefined,
    max: maxima.length > 0 ? Math.min(...maxima) : undefined,
  };
}
