import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import {
  env,
  envFrom,
  files,
  imagePullSecrets,
  oneMountForEachPath,
  resources,
  scratchFolders,
  urlPath,
  words,
} from './website-container.ts';
import { credentialsStatus, databases } from './website-databases.ts';
import { migration, migrationStatus } from './website-migration.ts';
import { autoscaling, autoscalingNeedsCpu, podFields } from './website-pods.ts';
import { trafficFields, trafficRules } from './website-traffic.ts';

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
  spec: field(
    z.object({
      image: z
        .string()
        .min(1)
        .regex(/^[!-~]*$/)
        .describe('The container image, such as nginx:1.27-alpine.'),
      command: words.optional().describe("The program to run, in place of the image's entrypoint."),
      args: words.optional().describe("Its arguments, in place of the image's."),
      replicas: z.int().min(1).max(10).default(1).describe('How many Pods to run. Not used with autoscaling.'),
      autoscaling: autoscaling.optional().describe('Lets a HorizontalPodAutoscaler choose the number of Pods.'),
      port: z.int().min(1).max(65_535).default(80).describe('The port on which the container listens.'),
      healthPath: urlPath
        .optional()
        .describe('The path of the readiness probe. Without it, a Pod is ready while its port is open.'),
      livenessPath: urlPath
        .optional()
        .describe('The path of the liveness probe. The container is restarted when it has failed for 30 seconds.'),
      startupSeconds: z
        .int()
        .min(1)
        .max(3600)
        .optional()
        .describe(
          'How long the container may take to start answering before it is restarted. With livenessPath, the default is 300.',
        ),
      env: env.optional().describe('Environment variables.'),
      envFrom: envFrom.optional().describe('Secrets and ConfigMaps whose keys all become environment variables.'),
      files: files.optional().describe('Secrets and ConfigMaps to mount, read-only.'),
      scratchFolders: scratchFolders
        .optional()
        .describe('Temporary folders that start empty, are writable by any user, and are deleted with the Pod.'),
      databases: databases
        .optional()
        .describe('Databases to wait for, whose logins become environment variables. A new credential rolls the Pods.'),
      migration: migration
        .optional()
        .describe('A command that must succeed, as a Job, before a new image is rolled out.'),
      resources: resources.optional().describe("The container's requests and limits."),
      imagePullSecrets: imagePullSecrets.optional().describe('Secrets with which to log in to the registry.'),
      ...podFields,
      ...trafficFields,
    }),
    { rules: [...trafficRules, autoscalingNeedsCpu, oneMountForEachPath] },
  ),
  status: z.object({
    availableReplicas: z.int().optional().describe('How many Pods are available, as the Deployment counts them.'),
    replicas: z.int().optional().describe('The total number of Pods, including those of an earlier spec.'),
    selector: z.string().optional().describe('The label selector of the Pods, for autoscalers.'),
    hosts: z
      .array(z.string())
      .optional()
      .describe('The hosts that this Website has reserved. A Website in another namespace cannot use them.'),
    credentials: credentialsStatus
      .optional()
      .describe(
        'The database credentials that its Pods are using. A rotation waits for the Pods to be replaced before it revokes them.',
      ),
    migration: migrationStatus.optional().describe('The latest migration.'),
  }),
  scale: { specReplicas: '.spec.replicas', statusReplicas: '.status.replicas', selector: '.status.selector' },
  columns: [
    { name: 'Image', type: 'string', path: '.spec.image' },
    { name: 'Desired', type: 'integer', path: '.spec.replicas' },
    { name: 'Available', type: 'integer', path: '.status.availableReplicas' },
    { name: 'Migration', type: 'string', path: '.status.migration.phase', priority: 1 },
    { name: 'Hosts', type: 'string', path: '.status.hosts', priority: 1 },
  ],
});
export type Website = ObjectOf<typeof Website>;
