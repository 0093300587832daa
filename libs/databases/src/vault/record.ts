import { ENGINES } from '@chandler/apis';
import * as z from 'zod';
import type { Credentials } from '../connection/credentials.ts';
import { dayTwoFields } from './day-two.ts';

const fields = {
  format: z.literal(1),
  /**
   * `creating`: AWS may have it, but it has never served. `created`: it has served. `deleting`: AWS may have been told
   * to delete it. `retained`: it has no claim. `deleted`: a tombstone, which keeps the final snapshot's password.
   */
  state: z.enum(['creating', 'created', 'deleting', 'retained', 'deleted']),
  /** Tells this database from earlier and later ones of the same claim. */
  incarnation: z.string(),
  /** The id of this Vault when the database was made. */
  vault: z.string(),

  engine: z.enum(ENGINES),
  environment: z.string(),
  className: z.string(),
  region: z.string(),
  roleArn: z.string().optional(),
  identifier: z.string(),
  subnetGroup: z.string().optional(),
  adopted: z.boolean().optional(),

  // Set once it has served.
  resourceId: z.string().optional(),
  arn: z.string().optional(),
  endpoint: z.object({ host: z.string(), port: z.int() }).optional(),

  username: z.string(),
  password: z.string().min(1),
  database: z.string().optional(),
  /** Set while AWS does not have `password` yet. */
  reset: z.enum(['due', 'sent']).optional(),

  /** What it counts against the quota. */
  storageGB: z.number(),
  // The class's, as last seen: they still apply once the class is gone.
  deletionPolicy: z.enum(['Delete', 'Retain']),
  classTags: z.record(z.string(), z.string()),

  holder: z.string(),
  formerHolders: z.array(z.string()),
  takeoverRound: z.int(),

  finalSnapshot: z.string().optional(),
  /** The passwords of earlier databases, whose snapshots may still exist. */
  earlier: z.array(
    z.object({
      incarnation: z.string(),
      password: z.string(),
      resourceId: z.string().optional(),
      finalSnapshot: z.string().optional(),
    }),
  ),

  ...dayTwoFields,
};

/** A claim's durable memory. Fields that a later release added are kept. */
export const ClaimRecord = z.looseObject(fields);
export type ClaimRecord = z.output<z.ZodObject<typeof fields>>;

/** The list of earlier passwords for a record that replaces this one. */
export function passwordHistory(record: ClaimRecord | undefined): ClaimRecord['earlier'] {
  if (!record) return [];
  const { incarnation, password, resourceId, finalSnapshot, earlier, rotation } = record;
  if (resourceId === undefined && !finalSnapshot) return earlier;
  const passwords = rotation?.nextMaster ? [password, rotation.nextMaster] : [password];
  return [...earlier, ...passwords.map((each) => ({ incarnation, password: each, resourceId, finalSnapshot }))];
}

/** Whether the login that the Secret would hold is known to work. */
export function hasWorkingLogin({ endpoint, restore, reset, rotation }: ClaimRecord): boolean {
  return endpoint !== undefined && !restore && (!reset || rotation?.current !== undefined);
}

/** The master login of a database that has served. */
export function masterOf({ engine, endpoint, username, password, database }: ClaimRecord, ca: string): Credentials {
  if (!endpoint) throw new TypeError('the database has not served yet');
  return { engine, ...endpoint, username, password, database, ca };
}
