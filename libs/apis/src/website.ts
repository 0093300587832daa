import type { ObjectOf } from '@chandler/kube';
import { defineKind } from '@chandler/schema';
import * as z from 'zod';
import { env, envFrom, imagePullSecrets, objectName, resources } from './website-container.ts';
import { databases } from './website-databases.ts';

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
    healthPath: z
      .string()
      .max(1024)
      .regex(/^\/[!-~]*$/)
      .optional()
      .describe('A Pod gets traffic while a GET of this path succeeds. Without it, while the port is open.'),
    env: env.optional().describe('Environment variables.'),
    envFrom: envFrom.optional().describe('Secrets and ConfigMaps whose keys all become environment variables.'),
    databases: databases
      .optional()
      .describe('Databases to wait for, whose logins become environment variables. A new credential rolls the Pods.'),
    resources: resources.optional().describe("The container's requests and limits."),
    imagePullSecrets: imagePullSecrets.optional().describe('Secrets with which to log in to the registry.'),
    host: z
      .string()
      .max(253)
      .regex(/^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/)
      .optional()
      .describe('A DNS name, such as shop.example.com, at which an Ingress serves the Website with TLS.'),
    tlsSecretName: objectName
      .optional()
      .describe("The Secret with the certificate for host. By default, the Website's name and -tls."),
    ingressClassName: objectName.optional().describe("The class of the Ingress for host. By default, the cluster's."),
  }),
  status: z.object({
    availableReplicas: z.int().optional().describe('How many Pods are available, as the Deployment counts them.'),
    replicas: z.int().optional().describe('How many Pods there are, of any spec.'),
    selector: z.string().optional().describe('The label selector of the Pods, for autoscalers.'),
  }),
  scale: { specReplicas: '.spec.replicas', statusReplicas: '.status.replicas', selector: '.status.selector' },
  columns: [
    { name: 'Image', type: 'string', path: '.spec.image' },
    { name: 'Desired', type: 'integer', path: '.spec.replicas' },
    { name: 'Available', type: 'integer', path: '.status.availableReplicas' },
  ],
});
export type Website = ObjectOf<typeof Website>;
