import { SECRET_KEYS } from '@chandler/connection';
import { field, type Rule } from '@chandler/schema';
import * as z from 'zod';

const NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const OUR_KEYS = Object.values(SECRET_KEYS);

// Whatever Kubernetes would refuse in a Secret is refused here, where it cannot hold up a new password.
const metadataKey = z
  .string()
  .max(253)
  .regex(new RegExp(`^(${DNS_LABEL}([.]${DNS_LABEL})*/)?${NAME}$`));

const templateKey = z
  .string()
  .max(253)
  .regex(/^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$/);

const notOurMetadata: Rule = {
  rule: "self.all(key, key != 'app.kubernetes.io/managed-by' && !key.contains('platform.example.com/'))",
  message: 'app.kubernetes.io/managed-by and the keys under platform.example.com are set by Chandler',
};

const notOurKeys: Rule = {
  rule: `[${OUR_KEYS.map((key) => `'${key}'`).join(', ')}].all(key, !(key in self))`,
  message: `${OUR_KEYS.join(', ')} are set by Chandler; choose another key`,
};

const labelValue = z
  .string()
  .max(63)
  .regex(new RegExp(`^(${NAME})?$`));

export const secretOptions = z.object({
  labels: field(z.record(metadataKey, labelValue), { maxProperties: 16, rules: [notOurMetadata] })
    .optional()
    .describe('Labels for the Secret.'),
  annotations: field(z.record(metadataKey, z.string().max(2048)), { maxProperties: 16, rules: [notOurMetadata] })
    .optional()
    .describe('Annotations for the Secret, such as the one that Reloader looks for.'),
  template: field(z.record(templateKey, z.string().max(4096)), { maxProperties: 16, rules: [notOurKeys] })
    .optional()
    .describe('Extra keys for the Secret. Their values can refer to its standard keys, as in `{{ password }}`.'),
});
