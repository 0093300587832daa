import * as z from 'zod';
import { util } from 'zod/v4/core';
import type { FieldOptions } from './options.ts';

interface Annotated {
  kubernetes?: FieldOptions[];
}

/**
 * A copy of `schema` that carries what Kubernetes can say about a field and Zod cannot.
 * The API server enforces these options; Zod's own `parse` does not.
 * They are checked by `defineKind`, which knows the field's path.
 */
export function field<Schema extends z.ZodType>(schema: Schema, options: FieldOptions): Schema {
  // Every Zod method copies the definition, whereas `.extend()` and its like leave `.meta()` behind.
  const added: Annotated = { kubernetes: [...optionsOn(schema), options] };
  return schema.clone(util.mergeDefs(schema.def, added) as Schema['def'], { parent: true });
}

/** What `field` was given for this very schema, not for one that it wraps. */
export function optionsOn(schema: z.core.$ZodType): FieldOptions[] {
  return (schema._zod.def as Annotated).kubernetes ?? [];
}
