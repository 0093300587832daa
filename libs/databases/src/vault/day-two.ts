import * as z from 'zod';

const time = z.number();
const login = z.object({ username: z.string(), password: z.string().min(1) });

/** Where a scratch database goes. The worker reads no class, so the operator passes this on. */
const placement = z.object({ subnetGroup: z.string().optional(), securityGroups: z.array(z.string()).optional() });

export const Task = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('rotate'), request: z.string().optional() }),
  /** Ends the previous credential, then replaces the master password. */
  z.object({ kind: z.literal('retire') }),
  z.object({
    kind: z.literal('snapshot'),
    name: z.string(),
    purpose: z.discriminatedUnion('for', [
      z.object({ for: z.literal('schedule'), schedule: z.string(), keep: z.int() }),
      z.object({ for: z.literal('request'), uid: z.string() }),
      z.object({ for: z.literal('upgrade') }),
    ]),
  }),
  z.object({ kind: z.literal('drill'), check: z.string().optional(), placement }),
]);
export type Task = z.output<typeof Task>;

const drillOutcome = z.object({ at: time, seconds: z.number(), passed: z.boolean(), message: z.string() });

/**
 * The part of a claim's record that long and scheduled work keeps. Times are milliseconds since the epoch.
 * `operation` is only a lock: all progress is in the other fields, so the lock can be dropped at any moment.
 */
export const dayTwoFields = {
  servedAt: time.optional(),
  operation: z.object({ id: z.string(), key: z.string(), task: Task, dueAt: time, spreadMs: z.number() }).optional(),
  /** When a lock was last taken from a worker. */
  stoppedAt: time.optional(),
  /** By the operation's key. */
  failures: z.record(z.string(), z.object({ message: z.string(), at: time, count: z.int() })).optional(),

  rotation: z
    .object({
      /** The application login that the Secret holds, for SQL engines. */
      current: login.optional(),
      /** Stored before the database hears of it, and published only after it has logged in. */
      candidate: login.optional(),
      /** Still works. Its grace period runs from `replacedAt`, when the Secret had the new one. */
      previous: login.partial({ password: true }).extend({ replacedAt: time.optional() }).optional(),
      /** A master password that AWS may or may not have yet. */
      nextMaster: z.string().optional(),
      rotatedAt: time.optional(),
      /** The last value of the annotation that was acted on. */
      request: z.string().optional(),
    })
    .optional(),

  /** By schedule. Only snapshots that are listed here, oldest first, are ever pruned. */
  schedules: z
    .record(
      z.string(),
      z.object({ lastAt: time.optional(), taking: z.string().optional(), taken: z.array(z.string()) }),
    )
    .optional(),
  /** The UIDs of the latest DatabaseSnapshots that have been taken. */
  requestsServed: z.array(z.string()).optional(),

  upgrade: z
    .object({ floor: z.string(), from: z.string(), to: z.string(), snapshot: z.string(), snapshotted: z.boolean() })
    .optional(),

  /** Set for as long as a scratch database may exist. */
  drill: z.object({ startedAt: time, outcome: drillOutcome.optional() }).optional(),
  lastDrill: drillOutcome.optional(),

  /** What the database is made from. Set until its own password has logged in. */
  restore: z
    .union([z.object({ snapshot: z.string() }), z.object({ resourceId: z.string(), time: z.string().optional() })])
    .optional(),
  /** The `restoreFrom` that has had its turn, so that one left in Git does not answer a later loss. */
  restoreSpent: z.string().optional(),
};
