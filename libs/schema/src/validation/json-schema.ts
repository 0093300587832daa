import type { KindDefinition } from '../define-kind.ts';
import type { OpenApiSchema } from '../openapi/schema.ts';
import { wholeSchemaOf } from './metadata.ts';

/** A JSON Schema of the kind's manifests. It refuses unknown fields, as kubectl does, but cannot hold CEL rules. */
export function jsonSchemaFor(kind: KindDefinition): object {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: kind.kind, ...convert(wholeSchemaOf(kind)) };
}

function convert(schema: OpenApiSchema): object {
  const { type, nullable, example, anyOf, items, properties, additionalProperties: values, ...rest } = schema;
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, ...others } = rest;
  const types = [
    ...(anyOf ?? [{ type }]).flatMap((side) => side.type ?? []),
    ...(nullable && (type ?? anyOf) ? ['null'] : []),
  ];
  const closed = type === 'object' && !schema['x-kubernetes-preserve-unknown-fields'];
  const keywords: Record<string, unknown> = {
    type: types.length > 1 ? types : types[0],
    ...others,
    [exclusiveMinimum ? 'exclusiveMinimum' : 'minimum']: minimum,
    [exclusiveMaximum ? 'exclusiveMaximum' : 'maximum']: maximum,
    examples: example === undefined ? undefined : [example],
    items: items && convert(items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, convert(each)])),
    additionalProperties: values ? convert(values) : closed ? false : undefined,
  };
  return Object.fromEntries(
    Object.entries(keywords).filter(([name, value]) => value !== undefined && !name.startsWith('x-')),
  );
}
