import { field } from '@chandler/schema';
import * as z from 'zod';
import { words } from './website-container.ts';

export const SNAPSHOTS_KEPT = 3;

export const migration = field(
  z.object({
    command: words.optional().describe("The program to run. By default spec.command, or the image's entrypoint."),
    args: words.optional().describe('Its arguments. spec.args is never used.'),
    timeoutSeconds: z.int32().min(1).optional().describe('Stops it after this long. By default there is no limit.'),
    snapshot: z
      .boolean()
      .optional()
      .describe(
        'Takes a DatabaseSnapshot of each SQL DatabaseClaim in `databases` before the migration. For a claim on a shared server, it records the time to restore to instead.',
      ),
    keepSnapshots: z
      .int()
      .min(1)
      .max(20)
      .optional()
      .describe(
        `How many of those snapshots to keep for each claim once a migration has succeeded. By default ${SNAPSHOTS_KEPT}.`,
      ),
  }),
  { rules: [{ rule: 'has(self.command) || has(self.args)', message: 'give command, args or both' }] },
);

export const migrationStatus = z.object({
  run: z.int().describe('The sequence number of this migration.'),
  id: z.string().describe('A digest of what it runs.'),
  image: z.string().describe('The image that it runs.'),
  phase: z
    .enum(['Snapshotting', 'Running', 'Succeeded', 'Failed', 'Cancelled'])
    .describe('The state of the migration.'),
  jobName: z.string().optional().describe('Its Job.'),
  snapshots: z
    .array(
      z.object({
        claimName: z.string().describe('The DatabaseClaim.'),
        name: z.string().describe('Its DatabaseSnapshot.'),
        rollback: z
          .object({
            snapshot: z.string().describe('That DatabaseSnapshot.'),
            switch: z.boolean().describe('True, so that the restored copy serves as soon as it is ready.'),
          })
          .optional()
          .describe(
            "The claim's `spec.rollback` that undoes the migration, and every write since. Set once it is Ready.",
          ),
      }),
    )
    .optional()
    .describe('The snapshots from just before it.'),
  restorePoints: z
    .array(
      z.object({
        restoreFrom: z
          .object({
            claim: z.string().describe('The DatabaseClaim.'),
            time: z.iso.datetime().describe('When the Job was made.'),
          })
          .describe('The `spec.restoreFrom` that gives a new claim the data from just before the migration.'),
      }),
    )
    .optional()
    .describe('A restore point for each database on a shared server, which gets no snapshot.'),
  log: z
    .string()
    .optional()
    .describe("The end of a failed migration's log, with anything that looks like a secret removed."),
  succeededId: z.string().optional().describe('The id of the last migration that succeeded, which is not run again.'),
});
