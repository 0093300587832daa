import * as z from 'zod';
import type { Location } from './names.ts';
import { FormerResource, isLive, Resource, type Role } from './resource.ts';

/** What a worker is to do. Each kind's own schema has the rest of its fields. */
const Task = z.looseObject({ kind: z.string() });
export type Task = z.output<typeof Task>;

/** A job is only a lock: all progress is in the rest of the record, so it can be dropped at any moment. */
const Job = z.object({ id: z.string(), key: z.string(), task: Task, dueAt: z.number(), spreadMs: z.number() });
export type Job = z.output<typeof Job>;

/** Jobs under different locks never wait for each other. */
export const LOCKS = ['credentials', 'snapshots', 'drill', 'copy'] as const;
export type Lock = (typeof LOCKS)[number];

const fields = {
  format: z.literal(2),
  /** The id of this Vault when the database was made. */
  vault: z.string(),

  holder: z.string(),
  formerHolders: z.array(z.string()),
  takeoverRound: z.int(),

  environment: z.string(),
  className: z.string(),
  // The class's, as last seen: they still apply once the class is gone.
  deletionPolicy: z.enum(['Delete', 'Retain']),
  deletionDelay: z.string().optional(),
  classTags: z.record(z.string(), z.string()),

  resources: z.record(z.string(), Resource),
  /** The role of the one that the claim's Secret is for. */
  serving: z.string(),
  /** How many read replicas the quota has admitted. */
  readReplicas: z.int().optional(),
  /** The latest moves of the Secret between resources. Until `at`, the database of that resource id served. */
  switches: z.array(z.object({ at: z.number(), from: z.string() })).optional(),
  /** Set once another claim has the databases. Until the move is `complete`, this may be their only record. */
  movedTo: z
    .object({ namespace: z.string(), name: z.string(), complete: z.boolean(), adopted: z.boolean().optional() })
    .optional(),
  /** Requests to delete a database that got no answer. AWS could carry each out `until` then. */
  unansweredDeletes: z.array(z.object({ identifier: z.string(), until: z.number() })).optional(),
  /** The oldest first. */
  history: z.array(FormerResource),

  jobs: z.partialRecord(z.enum(LOCKS), Job),
  /** By the job's key. */
  failures: z.record(z.string(), z.object({ message: z.string(), at: z.number(), count: z.int() })),
};

/** A claim's durable memory: one Vault document, under one check-and-set. Fields that a later release added are kept. */
export const ClaimRecord = z
  .looseObject(fields)
  .refine(({ resources, serving }) => Object.hasOwn(resources, serving), { path: ['serving'] });
export type ClaimRecord = z.output<z.ZodObject<typeof fields>>;

export function servingOf(record: ClaimRecord): Resource;
export function servingOf(record: ClaimRecord | undefined): Resource | undefined;
export function servingOf(record: ClaimRecord | undefined): Resource | undefined {
  return record?.resources[record.serving];
}

/** The record, unless its database has been deleted or has moved. */
export function unlessDeleted(record: ClaimRecord | undefined): ClaimRecord | undefined {
  return isLive(servingOf(record)) && !record?.movedTo ? record : undefined;
}

export function withResource(record: ClaimRecord, resource: Resource, role: Role = record.serving): ClaimRecord {
  return { ...record, resources: { ...record.resources, [role]: resource } };
}

/** The claim's other databases. */
export function companionsOf({ resources, serving }: ClaimRecord): [Role, Resource][] {
  return Object.entries(resources).filter(([role]) => role !== serving);
}

export function withoutResource(record: ClaimRecord, role: Role): ClaimRecord {
  const { [role]: dropped, ...resources } = record.resources;
  return { ...record, resources };
}

export function withoutJob(record: ClaimRecord, lock: Lock): ClaimRecord {
  const { [lock]: dropped, ...jobs } = record.jobs;
  return { ...record, jobs };
}

export function jobsOf({ jobs }: ClaimRecord): (Job & { lock: Lock })[] {
  return LOCKS.flatMap((lock) => (jobs[lock] ? { ...jobs[lock], lock } : []));
}

/** What the claim counts against the quota. */
export function storageOf({ resources, serving, readReplicas = 0, movedTo }: ClaimRecord): number {
  if (movedTo) return 0;
  const copiesOf = (role: Role): number => (role === serving ? 1 + readReplicas : 1);
  return Object.entries(resources).reduce(
    (sum, [role, resource]) => sum + (isLive(resource) ? resource.storageGB * copiesOf(role) : 0),
    0,
  );
}

/** The parameter groups that it counts against the quota. */
export function parameterGroupsOf({ resources }: ClaimRecord): { location: Location; name: string }[] {
  return Object.values(resources)
    .filter(isLive)
    .flatMap(({ location, tuning }) => (tuning ? { location, name: tuning.group } : []));
}
