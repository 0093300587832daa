import { DefinitionError } from './definition-error.ts';
import { METADATA_FIELDS } from './object-meta.ts';
import { propertyOf, type OpenApiSchema } from './openapi/schema.ts';
import type { Column, Scale } from './options.ts';

/** `.name`, `[0]`, `[*]` or `[?(@.name=="value")]`. */
const step = /\.(?<name>(?:\\.|[^.[\]\\\s])+)|\[(?:-?\d+|\*|\?\(@(?<filter>(?:\.[\w-]+)+)(?:\s*[=!<>][^\]]+)?\))\]/gy;

/** The schema at a JSONPath; undefined where the path enters fields that have none. */
function resolve(root: OpenApiSchema, jsonPath: string, where: string): OpenApiSchema | undefined {
  const steps = [...jsonPath.matchAll(step)];
  if (steps.map(([found]) => found).join('') !== jsonPath) {
    throw new DefinitionError(where, `cannot read ${jsonPath}; use steps such as .name, [0], [*] or [?(@.type=="A")]`);
  }
  let schema = root;
  for (const { 0: found, groups } of steps) {
    const name = groups?.name?.replace(/\\(.)/g, '$1');
    const next = name === undefined ? schema.items : (propertyOf(schema, name) ?? schema.additionalProperties);
    if (!next) {
      if (schema['x-kubernetes-preserve-unknown-fields']) return undefined;
      const known = Object.keys(schema.properties ?? {}).join(', ');
      throw new DefinitionError(where, `${jsonPath} finds nothing at ${found}${known && `; use one of ${known}`}`);
    }
    if (groups?.filter) resolve(next, groups.filter, where);
    schema = next;
  }
  return schema;
}

/** The server accepts any path, and a wrong one shows as an empty column. */
export function checkColumns(root: OpenApiSchema, columns: readonly Column[], kind: string): void {
  const metadata: OpenApiSchema = { type: 'object', properties: METADATA_FIELDS };
  const whole = { ...root, properties: { ...root.properties, metadata } };
  const names = new Set(['age']);
  for (const { name, type, path } of columns) {
    const where = `${kind} column ${name}`;
    if (names.has(name.toLowerCase())) {
      throw new DefinitionError(where, 'the name is taken (Age is always appended); rename or remove the column');
    }
    names.add(name.toLowerCase());
    const target = resolve(whole, path, where);
    if (target?.type && !columnTypes(target).includes(type)) {
      throw new DefinitionError(where, `${path} cannot be shown as ${type}; use ${columnTypes(target).join(' or ')}`);
    }
  }
}

function columnTypes({ type, format }: OpenApiSchema): Column['type'][] {
  if (type === 'integer') return ['integer', 'number', 'string'];
  if (type === 'number' || type === 'boolean') return [type, 'string'];
  return format === 'date-time' ? ['date', 'string'] : ['string'];
}

export function checkScale(root: OpenApiSchema, scale: Scale, kind: string): void {
  const demands = [
    ['specReplicas', 'integer', ['.spec.']],
    ['statusReplicas', 'integer', ['.status.']],
    ['selector', 'string', ['.spec.', '.status.']],
  ] as const;
  for (const [option, type, prefixes] of demands) {
    const path = scale[option];
    if (path === undefined) continue;
    const where = `${kind} scale.${option}`;
    const placed = prefixes.some((prefix) => path.startsWith(prefix)) && !path.includes('[');
    if (!placed || resolve(root, path, where)?.type !== type) {
      throw new DefinitionError(
        where,
        `${path} must be of type ${type}, under ${prefixes.join(' or ')} and in no list`,
      );
    }
  }
}
