import type { CredentialUse, DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import type { Backend } from './backend.ts';
import type { Database } from './database.ts';
import type { Feature } from './feature.ts';
import type { ClaimId, ClaimRef, Location } from './names.ts';
import { withResource, type ClaimRecord } from './record.ts';
import { PRIMARY, type Resource, type Role } from './resource.ts';
import type { Login } from './sql-port.ts';
import type { Refusal } from './verdict.ts';

/** All that the core knows of backends and features. */
export interface Catalogue {
  backends: readonly Backend[];
  features: readonly Feature[];
}

/** What is the same for every claim of one process. */
export interface Installation {
  name: string;
  /** The UID of this cluster's `kube-system` namespace. */
  cluster: string;
  /** The installation-wide takeover, if one is set. */
  holderSetting: string | undefined;
  defaultRegion: string | undefined;
  /** The first wait after a job has failed is twice this. */
  pollMs: number;
  /** For how long AWS could carry out a request that it has not answered. */
  requestLifetimeMs: number;
  catalogue: Catalogue;
  /** The authorities, as PEM, that sign a database's certificate. Empty if none is known. */
  authoritiesFor(location: Location): string;
}

/** What the cluster says about one claim. */
export interface Objects {
  claim: DatabaseClaim;
  databaseClass: DatabaseClass | undefined;
  /** The DatabaseSnapshots of this claim that have yet to be taken, with their names in AWS. */
  snapshotRequests: { uid: string; name: string }[];
  /** The login that the claim's Secret holds now. */
  held: Login | undefined;
  /** The claims here that want this one's database: by `movedFrom`, or because it moved here from them. */
  successors: ClaimRef[];
  /** Whether the last scheduled check of that login was turned away. */
  loginSuspect: boolean;
  /** The credentials that bound Websites' Pods have. Only the operator, which decides when one ends, knows them. */
  credentialUses?: CredentialUse[];
}

export interface Sighting {
  database: Database | undefined;
  /** False if it comes from a listing, which may be stale. */
  confirmed: boolean;
}

/** Everything that the planner knows. */
export interface Situation extends Objects {
  installation: Installation;
  id: ClaimId;
  record: ClaimRecord | undefined;
  /** No entry until we have looked. */
  seen: ReadonlyMap<Role, Sighting>;
  /** The steps taken in this reconcile, by `attemptKey`. */
  attempts: ReadonlyMap<string, 'done' | Refusal>;
  /** What reading steps have found out in this reconcile. See `Finding`. */
  findings: ReadonlyMap<Finding, unknown>;
  /** Whether a create that we never heard back from might still reach AWS. */
  createInFlight(role: Role): boolean;
  /** In milliseconds since the epoch. */
  now: number;
  /** A value never used before, for names that must be unique. */
  unique: string;
}

/** A recorded resource, and its database as AWS reports it. */
export interface View {
  situation: Situation;
  record: ClaimRecord;
  role: Role;
  resource: Resource;
  backend: Backend;
  database: Database;
}

/** The record, with the view's resource replaced. */
export function updated({ record, role }: View, resource: Resource): ClaimRecord {
  return withResource(record, resource, role);
}

/** The typed key under which a step tells the planner what it has found. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it ties the step that finds to the planner that reads
export class Finding<T = unknown> {
  of({ findings }: Situation): T | undefined {
    return findings.get(this) as T | undefined;
  }
}

export function servingRole({ record }: Pick<Situation, 'record'>): Role {
  return record?.serving ?? PRIMARY;
}

export function attemptKey(role: Role, stepId: string): string {
  return `${role} ${stepId}`;
}

export function attemptOf(situation: Situation, stepId: string, role?: Role): 'done' | Refusal | undefined {
  return situation.attempts.get(attemptKey(role ?? servingRole(situation), stepId));
}

export function wasReady({ claim }: Pick<Situation, 'claim'>): boolean {
  return findCondition(claim, 'Ready')?.status === 'True';
}

export function annotationOf({ claim }: Pick<Situation, 'claim'>, name: string): string | undefined {
  return claim.metadata.annotations?.[name];
}

/** Changes whenever the claim's or the class's spec does. */
export function revisionOf({ claim, databaseClass }: Situation): string {
  const { uid, generation } = databaseClass?.metadata ?? {};
  return [claim.metadata.generation, uid?.slice(0, 8), generation].join('.');
}
