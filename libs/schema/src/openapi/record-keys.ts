import { DefinitionError } from '../definition-error.ts';
import type { Rule } from '../options.ts';
import { patternsOf, type OpenApiSchema } from './schema.ts';

const expressible = ['type', 'enum', 'minLength', 'maxLength', 'pattern', 'allOf'];

/** A CRD has no schema for the keys of a map, so their limits become CEL. */
export function keyRules(key: OpenApiSchema, path: string): Rule[] {
  if (key.type !== 'string') throw new DefinitionError(path, 'the keys of a record are strings; use z.string()');
  const other = Object.keys(key).find((keyword) => !expressible.includes(keyword));
  if (other) {
    throw new DefinitionError(
      path,
      `record keys take lengths, patterns and enums, not ${other}; put it on the record, as a description or a CEL rule`,
    );
  }
  const limits = patternsOf(key).map((pattern): [string, string] => [
    `key.matches(${JSON.stringify(pattern)})`,
    `match ${pattern}`,
  ]);
  if (key.minLength) limits.push([`size(key) >= ${key.minLength}`, `have at least ${key.minLength} characters`]);
  if (key.maxLength !== undefined) {
    limits.push([`size(key) <= ${key.maxLength}`, `have at most ${key.maxLength} characters`]);
  }
  if (key.enum) limits.push([`key in ${JSON.stringify(key.enum)}`, `be one of ${key.enum.join(', ')}`]);
  return limits.map(([test, demand]) => ({ rule: `self.all(key, ${test})`, message: `keys must ${demand}` }));
}
