import type { Condition } from '@chandler/kube';
import * as z from 'zod';
import { DefinitionError } from './definition-error.ts';
import { field } from './field.ts';
import { toOpenApi } from './openapi/convert.ts';
import type { OpenApiSchema } from './openapi/schema.ts';
import { immutableIn } from './openapi/transitions.ts';

export interface StandardStatus {
  observedGeneration?: number;
  conditions?: Condition[];
}

const condition = z.object({
  type: z.string().min(1).max(316).describe('What the condition is about, such as Ready.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z
    .string()
    .max(1024)
    .regex(/^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$/)
    .describe('Why, as one CamelCase word for programs.'),
  message: z.string().max(32768).describe('Why, for people.'),
  lastTransitionTime: field(z.string(), { format: 'date-time' }).describe('When the status last changed.'),
  observedGeneration: z.int().min(0).optional().describe('The metadata.generation for which the condition was set.'),
}) satisfies z.ZodType<Condition>;

const standard = z.object({
  observedGeneration: z
    .int()
    .default(-1)
    .describe('The metadata.generation that this status describes; -1 until a controller has seen the object.'),
  conditions: field(z.array(condition), { listType: 'map', listKeys: ['type'] })
    .optional()
    .describe('The state of the object, one entry for each type.'),
}) satisfies z.ZodType<StandardStatus>;

/** A kind's own status fields, joined by the standard ones. */
export function statusSchema(own: OpenApiSchema, path: string): OpenApiSchema {
  const { properties } = toOpenApi(standard, path);
  const taken = Object.keys(own.properties ?? {}).find((name) => Object.hasOwn(standard.shape, name));
  if (taken) throw new DefinitionError(`${path}.${taken}`, 'every kind has this field already; remove it');
  const [required] = own.required ?? [];
  if (required) {
    throw new DefinitionError(`${path}.${required}`, 'a new object has no status fields yet; add .optional()');
  }
  const [immutable] = immutableIn(own, [path]);
  if (immutable) {
    throw new DefinitionError(
      immutable.join('.'),
      "status starts empty, so an immutable field could never be set; use the rule 'self == oldSelf'",
    );
  }
  return {
    description: 'What the controller last observed.',
    ...own,
    // Without a status, kstatus (Helm's --wait, Flux) would call a brand-new object ready.
    default: { observedGeneration: -1 },
    properties: { ...own.properties, ...properties },
  };
}
