import { propertyOf, type OpenApiSchema } from '../openapi/schema.ts';
import type { Path } from './fault.ts';
import { oncePer } from './once-per.ts';

export interface Visit {
  schema: OpenApiSchema;
  path: Path;
  value: unknown;
  /** The value that it replaces, where the API server can tell. */
  old?: unknown;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function schemaOfKey(schema: OpenApiSchema, key: string): OpenApiSchema | undefined {
  return propertyOf(schema, key) ?? schema.additionalProperties;
}

/** What tells an item of a `set` or `map` list from the others. */
export function identityIn(list: OpenApiSchema, item: unknown): string {
  const keys = list['x-kubernetes-list-map-keys'];
  return JSON.stringify(keys && isRecord(item) ? keys.map((key) => item[key]) : item);
}

/** Every value that the schema describes, outermost first. */
export function walk(visit: Visit, visits: Visit[] = []): Visit[] {
  visits.push(visit);
  const { schema, path, value, old } = visit;
  if (Array.isArray(value) && schema.items) {
    const keyed = schema['x-kubernetes-list-type'] === 'map' && Array.isArray(old);
    const earlier = new Map(keyed ? old.map((item: unknown) => [identityIn(schema, item), item]) : []);
    for (const [index, item] of value.entries()) {
      const replaced = keyed ? earlier.get(identityIn(schema, item)) : undefined;
      walk({ schema: schema.items, path: [...path, index], value: item, old: replaced }, visits);
    }
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) {
      const part = schemaOfKey(schema, key);
      const replaced = isRecord(old) && Object.hasOwn(old, key) ? old[key] : undefined;
      if (part) walk({ schema: part, path: [...path, key], value: item, old: replaced }, visits);
    }
  }
  return visits;
}

const defaultedIn = oncePer(({ properties = {} }: OpenApiSchema): string[] =>
  Object.keys(properties).filter((key) => properties[key]?.default !== undefined),
);

/** A copy as the API server sees it before it validates: an empty field is dropped, and then defaults are filled in. */
export function withDefaults(schema: OpenApiSchema, value: unknown): unknown {
  const { items } = schema;
  if (Array.isArray(value) && items) return value.map((item) => withDefaults(items, item));
  if (!isRecord(value)) return value;
  const unset = defaultedIn(schema).filter((key) => !Object.hasOwn(value, key));
  const entries: [string, unknown][] = [];
  for (const [key, given] of [...Object.entries(value), ...unset.map((key) => [key, undefined] as const)]) {
    const part = schemaOfKey(schema, key);
    const kept = part && (given === undefined || (given === null && !part.nullable)) ? part.default : given;
    if (!part) entries.push([key, given]);
    else if (kept !== undefined) entries.push([key, withDefaults(part, kept)]);
  }
  return Object.fromEntries(entries);
}
