import { ENGINES } from '@chandler/apis';
import * as z from 'zod';

/** A DatabaseSnapshot's durable memory. It outlives the object and the claim, so that applying it again finds the snapshot. */
export const SnapshotRecord = z.object({
  format: z.literal(1),
  state: z.enum(['requested', 'taken', 'deleted']),
  name: z.string(),
  claimName: z.string(),
  // The database that it is of.
  backend: z.string().optional(),
  engine: z.enum(ENGINES),
  region: z.string(),
  roleArn: z.string().optional(),
  identifier: z.string(),
  storageGB: z.number(),
  resourceId: z.string().optional(),
  databaseName: z.string().optional(),
  /** The cluster and the UID of the object that asked for it. */
  askedBy: z.object({ cluster: z.string(), uid: z.string() }).optional(),
  /** Set if a request to delete it got no answer. AWS could carry that out until then. */
  unansweredDeleteUntil: z.number().optional(),
});
export type SnapshotRecord = z.output<typeof SnapshotRecord>;
