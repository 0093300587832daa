import * as z from 'zod';
import { Location } from './names.ts';

/** What a database is to its claim: `primary`, or a name that a feature chose. */
export type Role = string;
export const PRIMARY: Role = 'primary';

export const StoredLogin = z.object({ username: z.string(), password: z.string().min(1) });

/** A backup to restore. */
export const Source = z.union([
  z.object({ snapshot: z.string() }),
  z.object({
    resourceId: z.string(),
    time: z.string().optional(),
    /** The live database will do in place of its backups. */
    clone: z.boolean().optional(),
    /** The backups that were copied here from the database's own region. */
    copyArn: z.string().optional(),
  }),
]);
export type Source = z.output<typeof Source>;

const Origin = z.discriminatedUnion('kind', [
  /** `found`: it was adopted, or its record was rebuilt. */
  z.object({ kind: z.enum(['empty', 'found']) }),
  /** Becomes `restored` once the logins that came with the backup are shut out. */
  z.object({
    kind: z.literal('restoring'),
    from: Source,
    /** The backup's engine version, if it is known. */
    version: z.string().optional(),
    /** Set if the snapshot was taken for this restore alone. */
    temporary: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('restored'), from: Source }),
  /** Until it is `copied` it may hold a part of another database, or rows that are yet to be masked. */
  z.object({ kind: z.enum(['copying', 'copied']) }),
]);

const master = StoredLogin.extend({
  /** Passwords that it had before, which its older snapshots still have. */
  formerPasswords: z.array(z.string()).optional(),
});

const Master = z.discriminatedUnion('phase', [
  /** `reset-due` and `reset-sent`: AWS does not have `password` yet. */
  master.extend({ phase: z.enum(['set', 'reset-due', 'reset-sent']) }),
  /** AWS has one of the two passwords. */
  master.extend({ phase: z.literal('replacing'), nextPassword: z.string().min(1) }),
]);
export type Master = z.output<typeof Master>;

/** On a shared server, the certificate is signed by `ca`, or by AWS's authorities for the server's `region`. */
const Endpoint = z.object({
  host: z.string(),
  port: z.int(),
  ca: z.string().optional(),
  region: z.string().optional(),
});
export type Endpoint = z.output<typeof Endpoint>;

/** What is known from the moment that a database first takes connections. Times are milliseconds since the epoch. */
const Served = z.object({
  at: z.number(),
  resourceId: z.string(),
  arn: z.string().optional(),
  endpoint: Endpoint,
});
export type Served = z.output<typeof Served>;

const none = z.never().optional();

const Life = z.discriminatedUnion('phase', [
  /** AWS may have it, but it has never served. */
  z.object({ phase: z.literal('creating'), served: none, finalSnapshot: none }),
  z.object({ phase: z.literal('serving'), served: Served, finalSnapshot: none }),
  /** It has no claim. */
  z.object({ phase: z.literal('retained'), served: Served.optional(), finalSnapshot: none }),
  /** It runs on unused, and can be taken back `until` then. */
  z.object({ phase: z.literal('waiting'), served: Served, until: z.number(), finalSnapshot: none }),
  /** `deleting`: AWS may have been told to delete it. `deleted`: a tombstone, which keeps the snapshot's password. */
  z.object({
    phase: z.enum(['deleting', 'deleted']),
    served: Served.optional(),
    finalSnapshot: z.string().optional(),
    at: z.number().optional(),
  }),
]);
export type Life = z.output<typeof Life>;

/** One database of a claim. */
export const Resource = z.object({
  location: Location,
  /** Tells this database from earlier and later ones of the same name. */
  incarnation: z.string(),
  life: Life,
  origin: Origin,
  master: Master,
  subnetGroup: z.string().optional(),
  databaseName: z.string().optional(),
  /** What it counts against the quota. */
  storageGB: z.number(),
  /** Set if its claim has `asked` for parameters of its own. Their `group` counts against the quota too. */
  tuning: z.object({ group: z.string(), asked: z.record(z.string(), z.string()) }).optional(),
  /** Set if someone else made it, or what it is a copy of. `protected`: by them, and the claim has not said so too. */
  adopted: z.object({ protected: z.boolean() }).optional(),
  /** The digests of claims that it has moved from, whose tags it may still carry. */
  formerClaims: z.array(z.string()).optional(),
  /** Set while tags that listings do not show are being changed. After a revert, nothing else may tell that they were. */
  retagging: z.boolean().optional(),
  /** Set on a copy that holds no data of its own. It gets no final snapshot, and leaves no history. */
  disposable: z.boolean().optional(),
  /** On a read replica: the role of its source. */
  follows: z.string().optional(),
  /** What the Secret offers for reading, if the claim asks for that. */
  readers: z.array(Endpoint).optional(),
  /** What each feature remembers about this database, by the name of its `Slot`. */
  features: z.record(z.string(), z.unknown()),
});
export type Resource = z.output<typeof Resource>;

/** An earlier database of the claim, whose snapshots may still exist. */
export const FormerResource = z.object({
  location: Location,
  incarnation: z.string(),
  resourceId: z.string().optional(),
  finalSnapshot: z.string().optional(),
  storageGB: z.number(),
  databaseName: z.string().optional(),
  /** What it began as, when, and when it was deleted. Format 1 kept none of these. */
  origin: Origin.optional(),
  servedAt: z.number().optional(),
  deletedAt: z.number().optional(),
  /** Set on one that stood beside the serving database when it went. */
  aside: z.boolean().optional(),
  /** The master's, the latest last. */
  passwords: z.array(z.string()),
  /** What the Secret held, if that was not the master. */
  login: StoredLogin.optional(),
});
export type FormerResource = z.output<typeof FormerResource>;

export function isLive(resource: Resource | undefined): resource is Resource {
  return resource !== undefined && resource.life.phase !== 'deleted';
}

/** Whether AWS is being given the master's password, which it may lack. */
export function isResetting({ master }: Resource): boolean {
  return master.phase === 'reset-due' || master.phase === 'reset-sent';
}

export function withMasterPhase(resource: Resource, phase: 'set' | 'reset-due' | 'reset-sent'): Resource {
  const { username, password, formerPasswords } = resource.master;
  return { ...resource, master: { phase, username, password, formerPasswords } };
}

/** The resource once its master is known to have this password. */
export function withMasterPassword(resource: Resource, password: string, { keepFormer = false } = {}): Resource {
  const { username, password: former, formerPasswords: older } = resource.master;
  const formerPasswords = keepFormer ? [...(older ?? []), former] : older;
  return { ...resource, master: { phase: 'set', username, password, formerPasswords } };
}
