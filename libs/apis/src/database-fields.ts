import { field } from '@chandler/schema';
import * as z from 'zod';

export const DATABASE_GROUP = 'infra.platform.example.com';

export const ENGINES = ['postgres', 'mysql', 'redis'] as const;
export type Engine = (typeof ENGINES)[number];

export const ENVIRONMENTS = ['staging', 'production'] as const;
export type Environment = (typeof ENVIRONMENTS)[number];

export const SIZES = ['small', 'medium', 'large'] as const;
export type Size = (typeof SIZES)[number];

/** From the least to the most. */
export const ACCESS_LEVELS = ['read-only', 'read-write', 'owner'] as const;
export type AccessLevel = (typeof ACCESS_LEVELS)[number];

/** The kinds that have a SQL server. */
export const SERVER_KINDS = ['DatabaseClaim', 'PostgresCluster'] as const;

export const namespaceName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/);

export const version = z
  .string()
  .max(16)
  .regex(/^[0-9]+(\.[0-9]+){0,2}$/);

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);

/** Such as `90s`, `30m`, `12h` or `30d`. */
export const interval = z.string().regex(/^[1-9][0-9]{0,5}[smhd]$/);

export const previousNeededBy = z
  .array(z.string())
  .optional()
  .describe(
    'The Websites whose Pods still use the previous password. It keeps working for them, but no later than `previousEndsAt`.',
  );

export const rotation = z.object({
  every: interval.optional().describe('How often the credential in the Secret is replaced, such as 30d.'),
  grace: interval
    .optional()
    .describe('How long the previous credential works once the Secret has changed; by default 1h.'),
});

export const extensions = field(
  z
    .array(
      z
        .string()
        .max(63)
        .regex(/^[a-z0-9][-a-z0-9_]*$/),
    )
    .max(128)
    .optional(),
  { listType: 'set' },
);

export const parameterName = z
  .string()
  .max(128)
  .regex(/^[a-zA-Z][-a-zA-Z0-9_.]*$/);

/** Settings of the engine, by name. AWS takes every value as text. */
export const parameters = field(z.record(z.string(), z.string().max(2048)).optional(), { maxProperties: 100 });

export const awsRegion = z.string().regex(/^[a-z]{2,4}(-[a-z]+)+-[0-9]+$/);
export const roleArn = z.string().regex(/^arn:aws[a-z-]*:iam::[0-9]{12}:role\/[A-Za-z0-9+=,.@_/-]+$/);

/** The `status.location.backend` of a claim whose database is on a shared server. */
export const SHARED_BACKEND = 'shared';
