import type { DatabaseClass } from '@chandler/apis';
import type { AccessRecord, ServerRecord } from './access-record.ts';
import type { Copier } from './copier.ts';
import type { Database } from './database.ts';
import type { KeyedMutex } from './keyed-mutex.ts';
import type { Account, ClaimRef, Location } from './names.ts';
import type { Bulletin } from './news.ts';
import type { Provider } from './provider.ts';
import type { ClaimRecord } from './record.ts';
import type { Role } from './resource.ts';
import type { Neighbours, Servers } from './servers.ts';
import type { SnapshotRecord } from './snapshot-record.ts';
import type { Credentials, Sql } from './sql-port.ts';
import type { Notice, Refusal } from './verdict.ts';

export interface Stored<T> {
  record: T | undefined;
  /** What the next write must name. */
  version: number;
}

/** What a claim counts against its namespace's quota. */
export interface Usage extends ClaimRef {
  className: string;
  storageGB: number;
  /** Those that hold parameters of the claim's own. */
  parameterGroups: { location: Location; name: string }[];
}

/** One installation's part of Vault. */
export interface Records {
  read(ref: ClaimRef): Promise<Stored<ClaimRecord>>;
  /** Fails unless `over` is still the latest version. Resolves with the new one. */
  write(ref: ClaimRef, record: ClaimRecord, over: number): Promise<number>;
  /** The namespace's other databases, whether or not they have a claim in this cluster. */
  othersOf(ref: ClaimRef, cluster: string): Promise<Usage[]>;

  /** Those that have, or had, a record in this folder. */
  namespaces(folder?: 'claims' | 'accesses'): Promise<string[]>;
  /** The names in a namespace that have, or had, a record. */
  namesIn(folder: 'claims' | 'snapshots' | 'accesses', namespace: string): Promise<string[]>;
  /** The claims whose records, as last read, have the database of this resource id. */
  claimsWith(resourceId: string): ClaimRef[];

  readSnapshot(ref: ClaimRef): Promise<Stored<SnapshotRecord>>;
  writeSnapshot(ref: ClaimRef, record: SnapshotRecord, over: number): Promise<number>;

  readAccess(ref: ClaimRef): Promise<Stored<AccessRecord>>;
  writeAccess(ref: ClaimRef, record: AccessRecord, over: number): Promise<number>;
  readServer(ref: ClaimRef): Promise<Stored<ServerRecord>>;
  writeServer(ref: ClaimRef, record: ServerRecord, over: number): Promise<number>;

  /** Where a person finds the marker that tells this Vault from an empty one. */
  readonly markerPath: string;
  /** The ids that this Vault answers to, its own first. None if it has no marker. */
  ids(): Promise<string[]>;
  /** Gives a new Vault its id, unless someone else just has. */
  mark(): Promise<string>;
}

export interface Listing {
  get(identifier: string): Database | undefined;
  /** Those that are marked as this installation's or, given its digest, as one claim's. */
  markedFor(installation: string, claim?: string): Database[];
}

/** One backend's service in one account and region. */
export interface Site {
  provider: Provider;
  inventory: {
    /** A listing, which may be stale. It throws rather than take a failed read for absence. */
    databases(): Promise<Listing>;
    /** Takes the result of a read by id or, with `wrote`, of a write. */
    learn(identifier: string, database: Database | undefined, how?: { wrote: boolean }): void;
  };
  bulletin?: Bulletin;
}

export interface Cloud {
  siteOf(location: Omit<Location, 'identifier'>): Site;
  /** Notes which account the operator's own credentials reach, from an ARN that they returned. */
  noteArn(account: Account, arn: string): void;
  /** The id of the account that calls to this location reach. */
  accountIdOf(account: Account, signal: AbortSignal): Promise<string | undefined>;
}

export interface QuotaRequest extends ClaimRef {
  cluster: string;
  storageGB: number;
  growing: boolean;
  /** Set if the claim asks for a group with parameters of its own, in place of any that it has `held`. */
  parameterGroup?: { location: Location; wanted: string; held?: string | undefined } | undefined;
}

export interface Quota {
  /** Runs `reserve` if the request fits. It must store the size in the claim's record, which is what gets counted. */
  admit(
    databaseClass: DatabaseClass,
    request: QuotaRequest,
    reserve: () => Promise<undefined>,
  ): Promise<Refusal | undefined>;
  freed(namespace: string): void;
}

/** What became of a claim's earlier writes to AWS, where that bears on the next. It need not survive the process. */
export interface RequestLog {
  createInFlight(ref: ClaimRef, role: Role): boolean;
  noteCreate(ref: ClaimRef, role: Role, fate: 'none-sent' | 'unanswered'): void;
  rejectionOf(ref: ClaimRef, stepKey: string, request: string): Refusal | undefined;
  /** Says whether to believe it. */
  noteRejection(ref: ClaimRef, stepKey: string, request: string, refusal: Refusal, how: { atOnce: boolean }): boolean;
  /** What AWS said before a write of ours may no longer hold. */
  noteWrite(ref: ClaimRef): void;
}

/** The outside world, as all the claims of one process share it. */
export interface Ports {
  records: Records;
  cloud: Cloud;
  sql: Sql;
  servers: Servers;
  neighbours: Neighbours;
  copier: Copier;
  quota: Quota;
  requests: RequestLog;
  mutex: KeyedMutex;
  now: () => number;
  /** A value never used before. */
  unique: () => string;
  /** Throws unless this process may still write. */
  assertLeading: () => void;
}

/** The cluster, for one reconcile of one claim. A worker has none: the operator owns what is there. */
export interface Cluster {
  /** The text of each key of a Secret in the claim's namespace, read afresh. */
  readSecret(name: string): Promise<Record<string, string> | undefined>;
  /** Writes one of the claim's Secrets. `later`: it cannot exist for a moment. `never`: its namespace is being deleted. */
  writeSecret(name: string, credentials: Credentials): Promise<'written' | 'later' | 'never'>;
  removeSecret(name: string): Promise<void>;
  event(notice: Notice): void;
  /** Asks the API server whether the claim is still there, and not being deleted. */
  stillWanted?(): Promise<boolean>;
  /** From now on, a change to the database at this location reconciles the claim. Without one, that ends. */
  follow(role: Role, location?: Location): void;
}
