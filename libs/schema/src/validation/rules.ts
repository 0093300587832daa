import { rulesOf, type OpenApiSchema } from '../openapi/schema.ts';
import type { Rule } from '../options.ts';
import { celOptional, compileCel, runsOffline, toCel } from './cel.ts';
import { shown, type Fault, type Path } from './fault.ts';
import { identityIn, isRecord, type Visit } from './walk.ts';

/** The CEL rules at this place that fail. One that cannot be evaluated fails too, unless the object is `malformed` anyway. */
export function ruleFaults({ schema, path, value, old }: Visit, { malformed }: { malformed: boolean }): Fault[] {
  const rules = rulesOf(schema);
  if (value === null || rules.length === 0) return [];
  const self = toCel(schema, value);
  const earlier = old === undefined || old === null ? undefined : toCel(schema, old);
  return rules.flatMap((rule): Fault[] => {
    const compares = /\boldSelf\b/.test(rule.rule);
    if ((compares && earlier === undefined && !rule.optionalOldSelf) || !runsOffline(rule.rule)) return [];
    const holds = compileCel(rule.rule);
    const variables = { self, oldSelf: rule.optionalOldSelf ? celOptional(earlier) : earlier };
    const broken = (problem = 'breaks a rule'): Fault[] => [
      { path: [...path, ...stepsOf(rule.fieldPath)], fix: fixFor(rule, compares ? old : undefined), problem },
    ];
    try {
      if (holds(variables) === true) return [];
      const message: unknown = rule.messageExpression ? compileCel(rule.messageExpression)(variables) : rule.message;
      return broken(typeof message === 'string' ? message : undefined);
    } catch {
      return malformed ? [] : broken(rule.message);
    }
  });
}

/** The rules at or under a schema that only the API server can check. */
export function uncheckedRules(schema: OpenApiSchema): string[] {
  const { properties = {}, items = [], additionalProperties = [] } = schema;
  const own = rulesOf(schema).flatMap(({ rule }) => (runsOffline(rule) ? [] : rule));
  return [...own, ...[Object.values(properties), items, additionalProperties].flat().flatMap(uncheckedRules)];
}

function fixFor({ rule }: Rule, old: unknown): string {
  if (old === undefined) return `change it so that ${rule}`;
  return typeof old === 'object' ? 'undo the change' : `set it back to ${shown(old)}`;
}

function stepsOf(fieldPath = ''): Path {
  return [...fieldPath.matchAll(/\.([^.[]+)|\['([^']*)'\]/g)].map(([, plain, quoted]) => plain ?? quoted ?? '');
}

export function repeatedItems({ schema, path, value }: Visit): Fault[] {
  if (!Array.isArray(value) || (schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return [];
  const keys = schema['x-kubernetes-list-map-keys'];
  const first = new Map<string, number>();
  return value.flatMap((item: unknown, index) => {
    if (keys && !(isRecord(item) && keys.every((key) => key in item))) return [];
    const identity = identityIn(schema, item);
    const earlier = first.get(identity);
    first.set(identity, earlier ?? index);
    const problem = `${keys ? `has the same ${keys.join(' and ')} as` : 'repeats'} item [${String(earlier)}]`;
    return earlier === undefined ? [] : [{ path: [...path, index], problem, fix: 'keep one of them' }];
  });
}
