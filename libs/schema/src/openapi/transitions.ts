import { DefinitionError } from '../definition-error.ts';
import type { Rule } from '../options.ts';
import { alwaysHas, rulesOf, withRules, type OpenApiSchema } from './schema.ts';

/** What `immutable` puts on a field. It is recognised by identity, so an author's own equal rule stays as written. */
export const unchanged: Rule = { rule: 'self == oldSelf', message: 'is immutable' };

// prettier-ignore
const celKeywords = [
  'as', 'break', 'const', 'continue', 'else', 'false', 'for', 'function', 'if', 'import', 'in', 'let', 'loop',
  'namespace', 'null', 'package', 'return', 'true', 'var', 'void', 'while',
];
const celEscapes: Record<string, string> = { __: '__underscores__', '.': '__dot__', '-': '__dash__', '/': '__slash__' };

/**
 * The server skips a transition rule unless the field exists both before and after. So whether an immutable field
 * exists is pinned from the nearest object that cannot itself come and go.
 */
export function pinImmutableFields(schema: OpenApiSchema, path: string, anchored = true): OpenApiSchema {
  const { properties, items, additionalProperties: values } = schema;
  if (items) return { ...schema, items: pinImmutableFields(items, `${path}[*]`) };
  if (values) return { ...schema, additionalProperties: pinImmutableFields(values, `${path}.*`) };
  if (!properties) return schema;
  const children = Object.entries(properties);
  const pinned = children.map(
    ([name, child]) =>
      [name, pinImmutableFields(child, `${path}.${name}`, anchored && alwaysHas(schema, name))] as const,
  );
  const removable = anchored ? children.filter(([name]) => !alwaysHas(schema, name)) : [];
  const rules = removable.flatMap(([name, child]) => immutableIn(child, [name])).map((names) => presence(names, path));
  return withRules({ ...schema, properties: Object.fromEntries(pinned) }, rules);
}

/** The paths of the immutable fields at or under `schema`, outside lists and records. */
export function immutableIn(schema: OpenApiSchema, names: string[]): string[][] {
  if (rulesOf(schema).includes(unchanged)) return [names];
  return Object.entries(schema.properties ?? {}).flatMap(([name, child]) => immutableIn(child, [...names, name]));
}

function presence(names: string[], path: string): Rule {
  const steps = names.map((name) => celName(name, `${path}.${names.join('.')}`));
  const exists = (root: string): string => {
    const tests = steps.map((_, index) => `has(${[root, ...steps.slice(0, index + 1)].join('.')})`).join(' && ');
    return steps.length > 1 ? `(${tests})` : tests;
  };
  return {
    rule: `${exists('self')} == ${exists('oldSelf')}`,
    message: 'is immutable, so it cannot be added or removed',
    fieldPath: names.map((name) => (/^\w+$/.test(name) ? `.${name}` : `['${name}']`)).join(''),
  };
}

export function celName(name: string, path: string): string {
  if (!/^[a-zA-Z_./-][\w./-]*$/.test(name)) {
    throw new DefinitionError(path, `CEL cannot name ${name}, so it cannot be kept immutable; rename it`);
  }
  return celKeywords.includes(name) ? `__${name}__` : name.replace(/__|[./-]/g, (found) => celEscapes[found] ?? found);
}

/** Only in a map list can the server tell which old item a new one replaces. */
export function refuseUnmatchedTransitions(schema: OpenApiSchema, path: string, unkeyedList?: string): void {
  const mentionsOldSelf = ({ rule }: Rule): boolean => /\boldSelf\b/.test(rule.replace(/'[^']*'|"[^"]*"/g, ''));
  if (unkeyedList && rulesOf(schema).some(mentionsOldSelf)) {
    throw new DefinitionError(
      path,
      `immutable and oldSelf need to match items with their old selves; give ${unkeyedList} listType: 'map' and listKeys`,
    );
  }
  for (const [name, child] of Object.entries(schema.properties ?? {})) {
    refuseUnmatchedTransitions(child, `${path}.${name}`, unkeyedList);
  }
  if (schema.additionalProperties) refuseUnmatchedTransitions(schema.additionalProperties, `${path}.*`, unkeyedList);
  if (schema.items) {
    const keyed = schema['x-kubernetes-list-type'] === 'map';
    refuseUnmatchedTransitions(schema.items, `${path}[*]`, unkeyedList ?? (keyed ? undefined : path));
  }
}
