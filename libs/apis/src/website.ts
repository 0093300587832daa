import type { ObjectOf } from '@chandler/kube';
import { defineKind } from '@chandler/schema';
import { z } from 'zod';

export const Website = defineKind({
  group: 'web.example.com',
  version: 'v1alpha1',
  kind: 'Website',
  plural: 'websites',
  categories: ['chandler'],
  description: 'A container that serves HTTP, run as a Deployment behind a Service.',
  // The Service takes the Website's name, and its rules are the strictest.
  name: z
    .string()
    .max(63)
    .regex(/^[a-z]([-a-z0-9]*[a-z0-9])?$/),
  spec: z.object({
    image: z
      .string()
      .min(1)
      .regex(/^[!-~]*$/)
      .describe('The container image, such as nginx:1.27-alpine.'),
    replicas: z.int().min(1).max(10).default(1).describe('How many Pods to run.'),
    port: z.int().min(1).max(65_535).default(80).describe('The port on which the container listens.'),
  }),
  status: z.object({
    availableReplicas: z.int().optional().describe('How many Pods are available, as the Deployment counts them.'),
  }),
  columns: [
    { name: 'Image', type: 'string', path: '.spec.image' },
    { name: 'Desired', type: 'integer', path: '.spec.replicas' },
    { name: 'Available', type: 'integer', path: '.status.availableReplicas' },
  ],
});
export type Website = ObjectOf<typeof Website>;
