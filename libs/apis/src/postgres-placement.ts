import { field } from '@chandler/schema';
import * as z from 'zod';
import { objectName } from './website-container.ts';

const labelName = z
  .string()
  .max(317)
  .regex(/^([a-z0-9][-.a-z0-9]*\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$/);
const labelValue = z
  .string()
  .max(63)
  .regex(/^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$/);
const labels = field(z.record(labelName, labelValue), { maxProperties: 20 });

const toleration = z.object({
  key: labelName.optional().describe("The taint's key. Without one, Exists tolerates every taint."),
  operator: z.enum(['Equal', 'Exists']).optional().describe('By default, Equal.'),
  value: labelValue.optional().describe("The taint's value, for Equal."),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional().describe('By default, any.'),
  tolerationSeconds: z.int().optional().describe('How long a Pod stays after a NoExecute taint.'),
});

export const placement = {
  nodeSelector: labels.optional().describe('The labels of the nodes on which all its Pods run.'),
  tolerations: z.array(toleration).max(20).optional().describe('The taints that all its Pods tolerate.'),
  priorityClassName: objectName.optional().describe('The PriorityClass of all its Pods.'),
  spread: z
    .enum(['preferred', 'nodes', 'zones'])
    .optional()
    .describe(
      'With `nodes` or `zones`, no two members may run on one node or in one zone. By default, that is only a preference.',
    ),
};

const client = z.object({
  namespace: objectName.optional().describe("Their namespace. By default, the cluster's."),
  podLabels: labels.optional().describe('Their labels. By default, every Pod of the namespace.'),
});

export const networkPolicy = z.object({
  from: z
    .array(client)
    .max(50)
    .optional()
    .describe("The Pods that may connect to PostgreSQL. By default, those of the cluster's namespace."),
});
