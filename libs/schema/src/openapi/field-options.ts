import { isDeepStrictEqual } from 'node:util';
import { DefinitionError, parseOptions } from '../definition-error.ts';
import { fieldOptions, type FieldOptions } from '../options.ts';
import { alwaysHas, propertyOf, withRules, type OpenApiSchema } from './schema.ts';
import { unchanged } from './transitions.ts';

const appliesTo = {
  listType: 'array',
  listKeys: 'array',
  mapType: 'object',
  minProperties: 'object',
  maxProperties: 'object',
  embeddedResource: 'object',
  format: 'string',
} as const;

export function applyOptions(schema: OpenApiSchema, layers: FieldOptions[], path: string): OpenApiSchema {
  const options = merge(layers, path);
  for (const [name, type] of Object.entries(appliesTo)) {
    if (name in options && schema.type !== type) throw new DefinitionError(path, `${name} applies only to ${type}s`);
  }
  if (options.format && schema.format) {
    throw new DefinitionError(path, `the string already has the format ${schema.format}; start from z.string()`);
  }
  checkList(schema.items ?? {}, options, path);
  const rules = [...(options.immutable ? [unchanged] : []), ...(options.rules ?? [])];
  if (rules.length > 0 && !schema.type && !schema['x-kubernetes-int-or-string']) {
    throw new DefinitionError(path, 'CEL cannot see a value of unknown type; give the field a type');
  }
  return withRules(
    {
      ...schema,
      format: options.format ?? schema.format,
      minProperties: options.minProperties,
      maxProperties: options.maxProperties,
      'x-kubernetes-embedded-resource': options.embeddedResource,
      'x-kubernetes-list-type': options.listType,
      'x-kubernetes-list-map-keys': options.listKeys && [...options.listKeys],
      'x-kubernetes-map-type': options.mapType,
    },
    rules,
  );
}

/** Rules add up. Any other option may be repeated but not contradicted, since one of the two would be lost. */
function merge(layers: FieldOptions[], path: string): FieldOptions {
  const parsed = layers.map((layer) => parseOptions(fieldOptions, layer, path));
  const merged: Record<string, unknown> = {};
  for (const [name, value] of parsed.flatMap((layer) => Object.entries<unknown>(layer))) {
    if (name === 'rules' || value === undefined) continue;
    if (name in merged && !isDeepStrictEqual(merged[name], value)) {
      throw new DefinitionError(path, `${name} is given twice with different values; keep one`);
    }
    merged[name] = value;
  }
  return { ...merged, rules: parsed.flatMap((layer) => layer.rules ?? []) };
}

function checkList(item: OpenApiSchema, { listType, listKeys }: FieldOptions, path: string): void {
  if ((listType === 'map') !== (listKeys !== undefined)) {
    throw new DefinitionError(path, "listType: 'map' and listKeys go together; give both");
  }
  if ((listType === 'map' || listType === 'set') && item.nullable) {
    throw new DefinitionError(path, `the items of a ${listType} list cannot be null; remove .nullable()`);
  }
  if (listType === 'set' && item.type === 'object' && item['x-kubernetes-map-type'] !== 'atomic') {
    throw new DefinitionError(path, "objects in a set need mapType: 'atomic'; or use listType: 'map' with listKeys");
  }
  for (const key of listKeys ?? []) {
    const type = propertyOf(item, key)?.type;
    if (!alwaysHas(item, key) || type === 'object' || type === 'array') {
      throw new DefinitionError(path, `the list key ${key} must be a scalar field of the item, required or defaulted`);
    }
  }
}
