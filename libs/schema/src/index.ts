export { crdFor, type CustomResourceDefinition } from './crd.ts';
export { defineKind, type CustomObject, type KindDefinition, type KindOptions } from './define-kind.ts';
export { DefinitionError } from './definition-error.ts';
export { field } from './field.ts';
export type { OpenApiSchema } from './openapi/schema.ts';
export type { Column, FieldOptions, Rule, Scale } from './options.ts';
export { referencePageFor } from './reference-page.ts';
export type { StandardStatus } from './status.ts';
export { toYaml } from './yaml.ts';
