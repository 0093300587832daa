import { propertyOf, type OpenApiSchema } from '../openapi/schema.ts';
import type { Path } from './fault.ts';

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
export function* walk(visit: Visit): Generator<Visit> {
  yield visit;
  const { schema, path, value, old } = visit;
  if (Array.isArray(value) && schema.items) {
    const keyed = schema['x-kubernetes-list-type'] === 'map' && Array.isArray(old);
    const earlier = new Map(keyed ? old.map((item: unknown) => [identityIn(schema, item), item]) : []);
    for (const [index, item] of value.entries()) {
      const replaced = keyed ? earlier.get(identityIn(schema, item)) : undefined;
      yield* walk({ schema: schema.items, path: [...path, index], value: item, old: replaced });
    }
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) {
      const part = schemaOfKey(schema, key);
      const replaced = isRecord(old) && Object.hasOwn(old, key) ? old[key] : undefined;
      if (part) yield* walk({ schema: part, path: [...path, key], value: item, old: replaced });
    }
  }
}

/** A copy as the API server sees it before it validates: an empty field is dropped, and then defaults are filled in. */
export function withDefaults(schema: OpenApiSchema, value: unknown): unknown {
  const { items, properties = {} } = schema;
  if (Array.isArray(value) && items) return value.map((item) => withDefaults(items, item));
  if (!isRecord(value)) return value;
  const unset = Object.keys(properties).filter((key) => !Object.hasOwn(value, key));
  const entries = [...Object.entries(value), ...unset.map((key) => [key, undefined] as const)];
  return Object.fromEntries(
    entries.flatMap(([key, given]) => {
      const part = schemaOfKey(schema, key);
      if (!part) return [[key, given]];
      const kept = given === undefined || (given === null && !part.nullable) ? part.default : given;
      return kept === undefined ? [] : [[key, withDefaults(part, kept)]];
    }),
  );
}
