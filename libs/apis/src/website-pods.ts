import { field, type Rule } from '@chandler/schema';
import * as z from 'zod';
import { objectName } from './website-container.ts';

const QUALIFIED_NAME = /^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\/)?[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$/;

const labelValue = z
  .string()
  .max(63)
  .regex(/^([A-Za-z0-9]([-.\w]*[A-Za-z0-9])?)?$/);

/** The operator finds its Pods by these, and Argo CD prunes by its own. */
const notReserved: Rule = {
  rule: "self.all(key, !key.matches('^((web|platform)[.]example[.]com/.*|argocd[.]argoproj[.]io/.*|batch[.]kubernetes[.]io/.*|app[.]kubernetes[.]io/(name|instance|managed-by)|pod-template-hash)$'))",
  message:
    'app.kubernetes.io/name, /instance and /managed-by, pod-template-hash, and keys under web.example.com, platform.example.com, argocd.argoproj.io and batch.kubernetes.io are reserved',
};

function mapOf(value: z.ZodString, rules: Rule[]): z.ZodRecord<z.ZodString, z.ZodString> {
  return field(z.record(z.string().regex(QUALIFIED_NAME), value), { maxProperties: 50, rules });
}

export const annotations = mapOf(z.string().max(16_384), [notReserved]);

const toleration = z.object({
  key: z.string().max(317).optional().describe("The taint's key. Without it, every taint."),
  operator: z.enum(['Equal', 'Exists']).optional().describe('By default Equal.'),
  value: labelValue.optional().describe("The taint's value, for Equal."),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional().describe('By default, any.'),
  tolerationSeconds: z.int().min(0).optional().describe('How long a Pod stays after a NoExecute taint appears.'),
});

export const podFields = {
  restricted: z
    .boolean()
    .optional()
    .describe('Makes the Pods meet Pod Security `restricted`. The image needs a numeric user, or runAsUser.'),
  runAsUser: z.int32().min(1).optional().describe("The user id to run as. By default, the image's."),
  serviceAccountName: objectName
    .optional()
    .describe("A ServiceAccount in the Website's namespace. Without one, the Pods get no token."),
  terminationGracePeriodSeconds: z
    .int()
    .min(6)
    .max(86_400)
    .optional()
    .describe('How long a Pod has to stop, including the 5 seconds before SIGTERM. By default 30.'),
  podLabels: mapOf(labelValue, [notReserved]).optional().describe('More labels for the Pods.'),
  podAnnotations: annotations.optional().describe('Annotations for the Pods.'),
  nodeSelector: mapOf(labelValue, []).optional().describe("Labels that a Pod's node must have."),
  tolerations: z.array(toleration).max(20).optional().describe('The node taints that the Pods tolerate.'),
  spread: z.boolean().optional().describe('Spreads the Pods evenly over nodes and zones, as far as there is room.'),
};

export const AUTOSCALING_DEFAULTS = { minReplicas: 1, targetCPUPercent: 70 } as const;

const replicas = z.int().min(1).max(1000);

export const autoscaling = field(
  z.object({
    minReplicas: replicas
      .optional()
      .describe(`The minimum number of Pods. By default ${AUTOSCALING_DEFAULTS.minReplicas}.`),
    maxReplicas: replicas.describe('The maximum number of Pods.'),
    targetCPUPercent: z
      .int()
      .min(1)
      .max(1000)
      .optional()
      .describe(
        `The target CPU use, as a percentage of resources.requests.cpu. By default ${AUTOSCALING_DEFAULTS.targetCPUPercent}.`,
      ),
  }),
  {
    rules: [
      {
        rule: '!has(self.minReplicas) || self.minReplicas <= self.maxReplicas',
        message: 'minReplicas must not exceed maxReplicas',
      },
    ],
  },
);

export const autoscalingNeedsCpu: Rule = {
  rule: '!has(self.autoscaling) || (has(self.resources) && has(self.resources.requests) && has(self.resources.requests.cpu))',
  message: 'autoscaling needs resources.requests.cpu, against which it measures the use',
};
