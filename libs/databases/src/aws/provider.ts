import type { Engine } from '@chandler/apis';
import type { Tags } from '../identity/ownership.ts';
import type { Database, Settings, Snapshot } from '../observed/database.ts';

import type { ClaimRecord } from '../vault/record.ts';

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
  from?: ClaimRecord['restore'];
}

/** RDS or ElastiCache, in one account and region. A write resolves with the database as AWS then reports it. */
export interface Provider {
  list(signal: AbortSignal): Promise<Database[]>;
  /** Undefined only when AWS says that there is no such database. */
  find(identifier: string, signal: AbortSignal): Promise<Database | undefined>;
  /** The versions that AWS can upgrade this one to. */
  upgradeTargets(engine: Engine, version: string, signal: AbortSignal): Promise<string[]>;
  snapshots: Snapshots;

  create(creation: Creation, password: string, signal: AbortSignal): Promise<Database>;
  /** With `immediately`, AWS also makes every change that was waiting for the maintenance window. */
  modify(database: Database, settings: Settings, immediately: boolean, signal: AbortSignal): Promise<Database>;
  setPassword(database: Database, password: string, signal: AbortSignal): Promise<Database>;
  /** Ends the previous password, where `setPassword` leaves it working. */
  retirePassword?(database: Database, password: string, signal: AbortSignal): Promise<Database>;
  tag(database: Database, tags: Tags, signal: AbortSignal): Promise<Database>;
  untag(database: Database, keys: string[], signal: AbortSignal): Promise<Database>;
  delete(database: Database, deletion: Deletion, signal: AbortSignal): Promise<Database>;
}

export interface Snapshots {
  /** Also of a database that is gone. */
  of(identifier: string, signal: AbortSignal): Promise<Snapshot[]>;
  find(name: string, signal: AbortSignal): Promise<Snapshot | undefined>;
  take(database: Database, name: string, tags: Tags, signal: AbortSignal): Promise<void>;
  /** One that is already gone is no error. */
  delete(name: string, signal: AbortSignal): Promise<void>;
  /** How many manual snapshots the account has, and may have. */
  quota?(signal: AbortSignal): Promise<{ used: number; max: number }>;
}

export interface Deletion {
  finalSnapshot: string | undefined;
  keepBackups: boolean;
}

export function tagList(tags: Tags): { Key: string; Value: string }[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

export function tagsOf(list: { Key?: string; Value?: string }[] = []): Tags {
  return Object.fromEntries(list.map(({ Key = '', Value = '' }) => [Key, Value]));
}

/** Every item of a listing that AWS continues by `Marker`. */
export async function allPages<Page extends { Marker?: string }, Item>(
  fetchPage: (page: { Marker?: string }) => Promise<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  let Marker: string | undefined;
  do {
    const page = await fetchPage({ Marker });
    items.push(...(itemsOf(page) ?? []));
    Marker = page.Marker;
  } while (Marker);
  return items;
}

/** A reply without the part that was asked for is a fault, never a sign of absence. */
export function expected<T>(part: T | undefined, action: string): T {
  if (part === undefined) throw new Error(`${action}: AWS's reply is incomplete`);
  return part;
}
