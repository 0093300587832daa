import type { ObjectOf } from '@chandler/kube';
import { defineKind } from '@chandler/schema';
import { z } from 'zod';

export const SimplePod = defineKind({
  group: 'medium.callepuzzle.com',
  version: 'v1alpha1',
  kind: 'SimplePod',
  plural: 'simplepods',
  description: 'A message, published in a ConfigMap.',
  // Short enough to be a label's value, or part of a child's name.
  name: z.string().max(63),
  spec: z.object({
    message: z.string().min(1).max(1024).describe('The text to publish.'),
  }),
  status: z.object({
    configMap: z.string().optional().describe('The ConfigMap that holds the message.'),
  }),
  columns: [{ name: 'Ready', type: 'string', path: '.status.conditions[?(@.type=="Ready")].status' }],
});
export type SimplePod = ObjectOf<typeof SimplePod>;
