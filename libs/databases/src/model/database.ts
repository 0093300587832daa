import type { Ownership, Tags } from './ownership.ts';
import type { GroupContents } from './parameter-groups.ts';
import type { Endpoint } from './resource.ts';

/** The fields that can be ours to set, in one form for RDS and ElastiCache. A service leaves out those it lacks. */
export interface Settings {
  instanceClass?: string;
  version?: string;
  storageGB?: number;
  maxStorageGB?: number;
  storageType?: string;
  iops?: number;
  throughputMiB?: number;
  multiAZ?: boolean;
  backupRetentionDays?: number;
  backupWindow?: string;
  maintenanceWindow?: string;
  /** Sorted. */
  securityGroups?: string[];
  parameterGroup?: string;
  /** Goes with a `parameterGroup` of our own, which is made before AWS is asked to use it. AWS never reports it. */
  parameters?: GroupContents;
  /** How many instances a cluster has besides its writer. */
  readers?: number;
  /** The least and the most capacity of serverless instances, such as `0-8`. */
  serverlessACU?: string;
  publiclyAccessible?: boolean;
  deletionProtection?: boolean;
  /** 0 is off, here and for `monitoringSeconds`. */
  performanceInsightsDays?: number;
  monitoringSeconds?: number;
  monitoringRole?: string;
  /** Sorted. */
  logExports?: string[];
  minorUpgrades?: boolean;
  extendedSupport?: boolean;
  certificateAuthority?: string;
  connectionLimit?: number;
  description?: string;
}

/** One instance of a cluster. */
export interface Member {
  identifier: string;
  status: string;
  endpoint?: Endpoint | undefined;
  writer: boolean;
  /** Whether Chandler made it. */
  own: boolean;
}

/** A database as AWS reports it, less everything that changes by itself, so that two sightings can be compared. */
export interface Database {
  identifier: string;
  arn: string;
  /** Differs between two databases that had the same name. */
  resourceId: string;
  engine: string;
  status: string;
  endpoint?: Endpoint;
  username: string;
  databaseName?: string;
  subnetGroup?: string;
  settings: Settings;
  /** Accepted by AWS, but not yet made. */
  pending: Settings;
  /** The names of pending changes to fields that are never ours. */
  otherPending: string[];
  passwordPending: boolean;
  /** Set while its parameter group is not in effect. */
  parameterStatus?: 'applying' | 'pending-reboot' | 'failed-to-apply' | undefined;
  /** The latest moment that can be restored. It alone moves by itself, so it is for metrics and wakes no claim. */
  restorableUntil?: number;
  ownership: Ownership;
  /** Missing where the service does not list them. */
  tags?: Tags;
  kmsKey?: string | undefined;
  /** Set if Secrets Manager has the master password, and replaces it on a schedule of its own. */
  passwordManaged?: boolean | undefined;
  /** Set on a replication group that lacks TLS or an auth token. */
  unguarded?: boolean | undefined;
  /** Set on a replication group in cluster mode. */
  sharded?: boolean | undefined;
  /** The other regions to which its automated backups are copied. */
  backupRegions?: string[] | undefined;
  /** On a shared server. The size is rounded, so that it seldom changes. */
  usage?: { bytes: number; connections: number };
  /** A replication group's nodes. */
  members?: string[];
  /** On a read replica: its source, and why it has stopped following it, if so. */
  replication?: { source: string; fault?: string };
  /** The names of its read replicas, or their ARNs if they are in another region. */
  replicas?: string[];
  /** For storage that instances serve. Those that are being deleted are left out. */
  cluster?: { instances: Member[]; readerEndpoint: Endpoint | undefined };
}

export interface Snapshot {
  name: string;
  /** The database that it is of. */
  source: string;
  status: string;
  manual: boolean;
  takenAt?: Date;
  version?: string;
}

export function withoutUnset(settings: Settings): Settings {
  const set: Record<string, unknown> = {};
  for (const field of Object.keys(settings) as (keyof Settings)[])
    if (settings[field] !== undefined) set[field] = settings[field];
  return set;
}

/** Such as `instanceClass db.m6g.large`. */
export function describeSettings(settings: Settings): string[] {
  return Object.entries(settings).map(
    ([field, value]) => `${field} ${describeValue(value as Settings[keyof Settings])}`,
  );
}

export function describeValue(value: Settings[keyof Settings]): string {
  if (typeof value !== 'object') return String(value ?? 'unset');
  const parts = Array.isArray(value) ? value : Object.entries(value.values).map((entry) => entry.join('='));
  return parts.join(',') || 'none';
}

export function isMarkedFor({ ownership }: Database, installation: string, claim = ownership.claim): boolean {
  return ownership.installation === installation && ownership.claim === claim;
}

export const SERVERLESS = 'db.serverless';

/** Whether it stops when nobody is connected. AWS does not say when it has, and any attempt to log in wakes it. */
export function pausesWhenIdle({ settings }: Database): boolean {
  return settings.instanceClass === SERVERLESS && settings.serverlessACU?.startsWith('0-') === true;
}
