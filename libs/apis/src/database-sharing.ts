import { field } from '@chandler/schema';
import * as z from 'zod';
import { ACCESS_LEVELS, namespaceName, objectName, SERVER_KINDS } from './database-fields.ts';

const SHARES = [...ACCESS_LEVELS, 'copy'] as const;

const share = z.object({
  namespace: namespaceName.describe('The namespace to share the database with.'),
  allow: field(z.array(z.enum(SHARES)).max(SHARES.length), { listType: 'set' }).describe(
    'The DatabaseAccess levels that the namespace may request; each includes the lower ones. `copy` lets it create branches.',
  ),
  maskingSql: z
    .string()
    .min(1)
    .max(65_536)
    .optional()
    .describe(
      "SQL that masks private data in each copy that this namespace makes, before the copy gets a Secret. To mask copies in the database's own namespace, add an entry for that namespace.",
    ),
});

export const sharedWith = field(z.array(share).max(64).optional(), {
  listType: 'map',
  listKeys: ['namespace'],
}).describe("What other namespaces may do with the database. Removing an entry revokes that namespace's logins.");

export const sharedServer = z
  .object({
    kind: z.enum(SERVER_KINDS).optional().describe('The kind of the object that is named; by default DatabaseClaim.'),
    namespace: namespaceName.describe('Its namespace.'),
    name: objectName.describe('Its name.'),
    connectionLimit: z
      .int()
      .min(1)
      .max(10_000)
      .optional()
      .describe("The connection limit of each claim's login; by default 20. A DatabaseAccess gets a quarter of it."),
    waitForBackup: z
      .boolean()
      .optional()
      .describe(
        "If false, a deleted claim's database is dropped without waiting for a backup of the server that has its latest data.",
      ),
  })
  .optional()
  .describe('A shared server on which each new claim gets a database, instead of getting its own AWS instance.');

/** The fields of a claim's status that are about shared servers and copies. */
export const sharingStatus = {
  shared: z
    .object({
      server: z.string().describe('The server, as kind/namespace/name.'),
      usedBytes: z
        .number()
        .optional()
        .describe('The size of the database in bytes, rounded to two significant digits.'),
      connections: z.int().optional().describe('How many connections the database had when it was last checked.'),
      connectionLimit: z.int().optional().describe('The connection limit of its login.'),
    })
    .optional()
    .describe('Present if the database is on a shared server.'),
  copy: z
    .object({
      phase: z.enum(['Copying', 'Done']).describe('The claim has no Secret until this is `Done`.'),
      copiedBytes: z.number().optional().describe('How much of the dump has been loaded.'),
      branch: z.boolean().optional().describe('True for a copy of a live database on a shared server.'),
    })
    .optional()
    .describe('Present if the database was created by copying another, with a dump and restore.'),
  expiresAt: z.iso.datetime().optional().describe('When the branch expires.'),
  rollbackAffects: z
    .array(z.string())
    .optional()
    .describe(
      'If this claim is a shared server and has `spec.rollback`, the hosted claims whose databases are rolled back with it. At most 200 are listed.',
    ),
};
