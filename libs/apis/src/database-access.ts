import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import {
  ACCESS_LEVELS,
  DATABASE_GROUP,
  interval,
  namespaceName,
  objectName,
  previousNeededBy,
  rotation,
  SERVER_KINDS,
} from './database-fields.ts';
import { secretOptions } from './secret-options.ts';

/** `chandler connect` sets it, and an admission policy holds it to the name of whoever makes the request. */
export const REQUESTED_BY_ANNOTATION = `${DATABASE_GROUP}/requested-by`;

const time = z.iso.datetime().optional();

export const DatabaseAccess = defineKind({
  group: DATABASE_GROUP,
  version: 'v1alpha1',
  kind: 'DatabaseAccess',
  plural: 'databaseaccesses',
  shortNames: ['dbaccess'],
  categories: ['chandler'],
  description: 'An additional login to a PostgreSQL or MySQL database, with its own Secret.',
  // Leaves room for the Secret's suffix, `-credentials`.
  name: z.string().max(241),
  spec: z.object({
    claimName: field(objectName, { immutable: true }).describe(
      'The name of the DatabaseClaim or PostgresCluster to log in to.',
    ),
    claimNamespace: field(namespaceName.optional(), { immutable: true }).describe(
      "The namespace of `claimName`; by default this object's. A database in another namespace must allow this level in its `sharedWith`.",
    ),
    claimKind: field(z.enum(SERVER_KINDS).optional(), { immutable: true }).describe(
      'The kind of the object that is named; by default DatabaseClaim.',
    ),
    level: field(z.enum(ACCESS_LEVELS), { immutable: true }).describe(
      'What the login may do. `read-write` can change rows, but not the schema. `owner` can do everything that the application can.',
    ),
    expiresAfter: interval.optional().describe('Ends the login this long after the object was created, such as 1h.'),
    rotation: rotation
      .optional()
      .describe("Rotates the login's password on a schedule; by default on the same schedule as the database's."),
    secret: secretOptions.optional().describe('Labels, annotations and extra keys for the Secret.'),
  }),
  status: z.object({
    engine: z.enum(['postgres', 'mysql']).optional().describe("The database's engine."),
    connectionSecretRef: z
      .string()
      .optional()
      .describe('The name of the Secret with the connection details and credentials.'),
    secretRevision: z.string().optional().describe('Changes when the Secret gets a new credential or endpoint.'),
    expiresAt: time.describe('When the login ends.'),
    rotation: z
      .object({ lastAt: time, nextAt: time, previousEndsAt: time, previousNeededBy })
      .optional()
      .describe(
        'When the password was last rotated, when it will be next, and when the previous password stops working.',
      ),
  }),
  columns: [
    { name: 'Claim', type: 'string', path: '.spec.claimName' },
    { name: 'Level', type: 'string', path: '.spec.level' },
    { name: 'Reason', type: 'string', path: '.status.conditions[?(@.type=="Ready")].reason' },
    { name: 'Secret', type: 'string', path: '.status.connectionSecretRef' },
    { name: 'Expires', type: 'string', path: '.status.expiresAt' },
  ],
});
export type DatabaseAccess = ObjectOf<typeof DatabaseAccess>;
