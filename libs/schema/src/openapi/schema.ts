import type { Rule } from '../options.ts';

/** The part of OpenAPI 3 that a CustomResourceDefinition may use. */
export interface OpenApiSchema {
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  title?: string;
  description?: string;
  example?: unknown;
  default?: unknown;
  nullable?: boolean;
  format?: string;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minItems?: number;
  maxItems?: number;
  items?: OpenApiSchema;
  minProperties?: number;
  maxProperties?: number;
  required?: string[];
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema;
  allOf?: OpenApiSchema[];
  anyOf?: OpenApiSchema[];
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  'x-kubernetes-map-type'?: 'atomic' | 'granular';
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-validations'?: Rule[];
}

export function rulesOf(schema: OpenApiSchema): Rule[] {
  return schema['x-kubernetes-validations'] ?? [];
}

export function withRules(schema: OpenApiSchema, rules: readonly Rule[]): OpenApiSchema {
  return rules.length === 0 ? schema : { ...schema, 'x-kubernetes-validations': [...rulesOf(schema), ...rules] };
}

/** A schema has room for one pattern; further ones sit in `allOf`. */
export function patternsOf(schema: OpenApiSchema): string[] {
  return [schema, ...(schema.allOf ?? [])].flatMap(({ pattern }) => pattern ?? []);
}

export function propertyOf(schema: OpenApiSchema, name: string): OpenApiSchema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
}

/** Whether a stored object always has a value for this property. */
export function alwaysHas(schema: OpenApiSchema, name: string): boolean {
  const property = propertyOf(schema, name);
  if (!property || property.nullable) return false;
  return property.default !== undefined || (schema.required ?? []).includes(name);
}
