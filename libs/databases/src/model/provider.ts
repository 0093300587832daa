import type { Engine } from '@chandler/apis';
import type { Database, Settings, Snapshot } from './database.ts';
import type { NewsSource } from './news.ts';
import type { Tags } from './ownership.ts';
import type { ParameterGroups } from './parameter-groups.ts';
import type { Source } from './resource.ts';

export interface Creation {
  identifier: string;
  engine: Engine;
  username: string;
  database?: string;
  subnetGroup?: string;
  kmsKey?: string;
  settings: Settings;
  tags: Tags;
  /** What to restore. An RDS instance then has its source's login, database, version and storage. */
  from?: Source;
  /** The database that it is to follow, as a read replica. */
  replicaOf?: string;
}

/** One backend's AWS service, in one account and region. A write resolves with the database as AWS then reports it. */
export interface Provider {
  list(signal: AbortSignal): Promise<Database[]>;
  byName?: NamedListing;
  /** Undefined only when AWS says that there is no such database. */
  find(identifier: string, signal: AbortSignal): Promise<Database | undefined>;
  /** The versions that AWS can upgrade this one to. */
  upgradeTargets(engine: Engine, version: string, signal: AbortSignal): Promise<string[]>;
  snapshots: Snapshots;
  /** How many instances the account has, and may have. */
  quota?: Snapshots['quota'];
  /** A backend that has `parameters` needs it. */
  parameterGroups?: ParameterGroups;
  news?: NewsSource;
  backupCopies?: BackupCopies;
  /** For a shared server: the latest moment that its backups can restore, in milliseconds since the epoch. */
  backedUpUntil?(signal: AbortSignal): Promise<number | undefined>;

  create(creation: Creation, password: string, signal: AbortSignal): Promise<Database>;
  /** Gives a cluster that has no instance one. */
  complete?(database: Database, settings: Settings, signal: AbortSignal): Promise<Database>;
  /** With `immediately`, AWS also makes every change that was waiting for the maintenance window. */
  modify(database: Database, settings: Settings, immediately: boolean, signal: AbortSignal): Promise<Database>;
  setPassword(database: Database, password: string, signal: AbortSignal): Promise<Database>;
  /** Ends the previous password, where `setPassword` leaves it working. */
  retirePassword?(database: Database, password: string, signal: AbortSignal): Promise<Database>;
  /** A provider that reports a `parameterStatus` needs it. */
  reboot?(database: Database, signal: AbortSignal): Promise<Database>;
  tag(database: Database, tags: Tags, signal: AbortSignal): Promise<Database>;
  untag(database: Database, keys: string[], signal: AbortSignal): Promise<Database>;
  delete(database: Database, deletion: Deletion, signal: AbortSignal): Promise<Database>;
}

/** A listing of some databases only. Like a whole one, it may be stale, and leaves out those that do not exist. */
export interface NamedListing {
  /** The most names that it takes at once. */
  most: number;
  /** What it costs each time. */
  calls: number;
  list(identifiers: string[], signal: AbortSignal): Promise<Database[]>;
}

export interface Snapshots {
  list(signal: AbortSignal): Promise<Snapshot[]>;
  /** Also of a database that is gone. */
  of(identifier: string, signal: AbortSignal): Promise<Snapshot[]>;
  find(name: string, signal: AbortSignal): Promise<Snapshot | undefined>;
  take(database: Database, name: string, tags: Tags, signal: AbortSignal): Promise<void>;
  /** One that is already gone is no error. */
  delete(name: string, signal: AbortSignal): Promise<void>;
  /** How many manual snapshots the account has, and may have. */
  quota?(signal: AbortSignal): Promise<{ used: number; max: number }>;
}

/** The automated backups that this region has of databases in others. None of its calls reaches those. */
export interface BackupCopies {
  start(source: Database, terms: { retentionDays: number; kmsKey: string }, signal: AbortSignal): Promise<void>;
  /** What has been copied stays until it expires. */
  stop(source: Database, signal: AbortSignal): Promise<void>;
  find(resourceId: string, signal: AbortSignal): Promise<{ arn: string; version: string | undefined } | undefined>;
}

export interface Deletion {
  finalSnapshot: string | undefined;
  keepBackups: boolean;
}
