import { field, type Rule } from '@chandler/schema';
import * as z from 'zod';

// No field inside a list item has a default: the live object would then differ from a manifest that omits it.

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/);

const variableName = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z][-._a-zA-Z0-9]*$/);

const source = z.object({
  name: objectName.describe('Its name, in the same namespace.'),
  optional: z.boolean().optional().describe('Whether the container may start without it.'),
});

const key = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/);

const keyOfSource = source.extend({ key: key.describe('The key that holds the value.') });

function exactlyOneOf(first: string, second: string): { rules: { rule: string; message: string }[] } {
  const message = `give exactly one of ${first} and ${second}`;
  return { rules: [{ rule: `has(self.${first}) != has(self.${second})`, message }] };
}

const fieldPath = z
  .string()
  .max(350)
  .regex(
    /^(metadata\.(name|namespace|uid|(labels|annotations)\['[-./\w]+'\])|spec\.(nodeName|serviceAccountName)|status\.(hostIP|podIP)s?)$/,
  );

const valueFrom = field(
  z.object({
    secretKeyRef: keyOfSource.optional().describe('A key of a Secret.'),
    configMapKeyRef: keyOfSource.optional().describe('A key of a ConfigMap.'),
    fieldRef: z
      .object({ fieldPath: fieldPath.describe('Such as metadata.name or status.podIP.') })
      .optional()
      .describe('A field of the Pod.'),
  }),
  {
    rules: [
      {
        rule: '[has(self.secretKeyRef), has(self.configMapKeyRef), has(self.fieldRef)].exists_one(given, given)',
        message: 'give exactly one of secretKeyRef, configMapKeyRef and fieldRef',
      },
    ],
  },
);

const variable = field(
  z.object({
    name: variableName.describe("The variable's name."),
    value: z.string().optional().describe('Its value. `$(OTHER)` stands for an earlier variable.'),
    valueFrom: valueFrom.optional().describe('Where to read its value.'),
  }),
  { rules: [{ rule: '!(has(self.value) && has(self.valueFrom))', message: 'give value or valueFrom, not both' }] },
);

export const env = field(z.array(variable).max(200), { listType: 'map', listKeys: ['name'] });

const variables = z.object({
  secretRef: source.optional().describe('A Secret.'),
  configMapRef: source.optional().describe('A ConfigMap.'),
  prefix: variableName.optional().describe("A prefix for each variable's name."),
});

export const envFrom = z.array(field(variables, exactlyOneOf('secretRef', 'configMapRef'))).max(50);

const quantity = z.union([
  z.int().min(0),
  z
    .string()
    .max(32)
    .regex(/^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$/),
]);

const amounts = z.object({
  cpu: quantity.optional().describe('Cores, such as 1 or 250m.'),
  memory: quantity.optional().describe('Memory, such as 128Mi.'),
  'ephemeral-storage': quantity.optional().describe('Scratch space, such as 1Gi.'),
});

export const resources = z.object({
  requests: amounts.optional().describe('What is reserved for each Pod.'),
  limits: amounts.optional().describe('The most that each Pod may use.'),
});

export const imagePullSecrets = field(z.array(source.pick({ name: true })).max(20), {
  listType: 'map',
  listKeys: ['name'],
});

export const words = z.array(z.string().max(65_536)).min(1).max(100);

export const urlPath = z
  .string()
  .max(1024)
  .regex(/^\/[!-~]*$/);

const filePath = z
  .string()
  .max(1024)
  .regex(/^(\/[^/:]+)+\/?$/);

const file = z.object({
  path: filePath.describe(
    'The folder in which each key becomes a file. If `key` is set, it is the path of that one file.',
  ),
  secret: objectName.optional().describe("A Secret in the Website's namespace."),
  configMap: objectName.optional().describe("A ConfigMap in the Website's namespace."),
  key: key.optional().describe("Mounts only this key, and leaves the image's other files in that folder."),
});

export const files = field(z.array(field(file, exactlyOneOf('secret', 'configMap'))).max(20), {
  listType: 'map',
  listKeys: ['path'],
});

export const scratchFolders = field(z.array(filePath).max(20), { listType: 'set' });

export const oneMountForEachPath: Rule = {
  rule: '!has(self.files) || !has(self.scratchFolders) || self.files.all(file, !(file.path in self.scratchFolders))',
  message: 'a path cannot be in both files and scratchFolders',
};
