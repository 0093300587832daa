import { field } from '@chandler/schema';
import * as z from 'zod';
import { DatabaseAccess } from './database-access.ts';
import { DatabaseClaim } from './database-claim.ts';
import { PostgresCluster } from './postgres-cluster.ts';
import { objectName } from './website-container.ts';

/** The kinds that a Website can bind. The status of each has `connectionSecretRef` and `secretRevision`. */
export const BINDABLE_KINDS = { DatabaseClaim, PostgresCluster, DatabaseAccess };
type BindableKind = keyof typeof BINDABLE_KINDS;

export const BINDING_DEFAULTS = { kind: 'DatabaseClaim', prefix: 'DATABASE' } as const;

const entry = z.object({
  name: objectName.describe('Its name, in the same namespace.'),
  kind: z
    .enum(Object.keys(BINDABLE_KINDS) as BindableKind[])
    .optional()
    .describe(`By default ${BINDING_DEFAULTS.kind}.`),
  prefix: z
    .string()
    .max(40)
    .regex(/^[A-Z]([A-Z0-9_]*[A-Z0-9])?$/)
    .optional()
    .describe(
      `The prefix of its environment variables: CACHE gives CACHE_URL and so on. By default ${BINDING_DEFAULTS.prefix}.`,
    ),
});

const prefixOf = (item: string): string => `(has(${item}.prefix) ? ${item}.prefix : '${BINDING_DEFAULTS.prefix}')`;

export const databases = field(z.array(entry).max(8), {
  listType: 'map',
  listKeys: ['name'],
  rules: [
    {
      rule: `self.all(a, self.exists_one(b, ${prefixOf('a')} == ${prefixOf('b')}))`,
      message: 'give each database a prefix of its own',
    },
  ],
});

export const credentialsStatus = z.array(
  z.object({
    database: z.string().describe('The bound object, as kind/name.'),
    revision: z.string().describe('Its `status.secretRevision` when the Pod was made.'),
  }),
);
