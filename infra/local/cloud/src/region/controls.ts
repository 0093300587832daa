import type { ReplicationGroup, Snapshot as CacheSnapshotReply } from '@aws-sdk/client-elasticache';
import type { DBInstance, DBInstanceAutomatedBackup, DBSnapshot, PendingMaintenanceAction } from '@aws-sdk/client-rds';
import { volumesOf } from '../aurora/cluster.ts';
import { auroraControls, maintainClusters, type AuroraControls } from '../aurora/controls.ts';
import { describeGroup, describeMembers, type Group, type GroupSettings } from '../elasticache/group.ts';
import { applyPendingToGroup } from '../elasticache/modify.ts';
import { describeCacheSnapshot, dropAutomaticSnapshots, takeAutomaticSnapshot } from '../elasticache/snapshots.ts';
import { applyPending } from '../rds/apply.ts';
import { describeBackups, dropAutomatedSnapshots, takeAutomatedSnapshot } from '../rds/backups.ts';
import { describeInstance, findInstance, type Instance } from '../rds/instance.ts';
import { endReplication } from '../rds/replication.ts';
import { shipLogs } from '../rds/restore-points.ts';
import { describeSnapshot } from '../rds/snapshot.ts';
import { isServing } from '../rds/statuses.ts';
import { recordEvent } from './events.ts';
import type { NetworkAdditions, ParameterGroup } from './network.ts';
import type { Listings, Quotas, Region } from './region.ts';

/** A group as DescribeReplicationGroups gives it, with what takes further calls to learn. */
export type GroupView = ReplicationGroup & GroupSettings;

/** A test's view of one account in one region. Reads return copies, and nothing here is recorded as a call. */
export interface RegionControls extends AuroraControls {
  quotas: Quotas;
  instances(): DBInstance[];
  /** Default: the manual ones, which include final snapshots. */
  snapshots(type?: 'manual' | 'automated'): DBSnapshot[];
  retainedBackups(): DBInstanceAutomatedBackup[];
  groups(): GroupView[];
  /** Default: the manual ones, which include final snapshots. */
  cacheSnapshots(type?: 'manual' | 'automated'): CacheSnapshotReply[];
  /** Those of RDS and of ElastiCache, by name, without the default ones. */
  parameterGroups(): Record<string, ParameterGroup>;
  /** The master login of an instance, cluster or group, whether or not its engine runs. */
  loginOf(id: string): { username: string; passwords: readonly string[] };
  /**
   * Forces the status of an instance, group or snapshot; its engine is not touched. It lasts until it is set again,
   * or until a call is accepted that ends it in AWS: a delete, a start when `stopped`, growth when `storage-full`.
   * `available` and `undefined` let transitions show again.
   */
  setStatus(id: string, status: string | undefined): void;
  /** Changes fields as AWS itself or a person at the console would, with no checks and no transition. */
  patch(id: string, fields: Partial<DBInstance> | Partial<GroupView>): void;
  /** Has CloudWatch report these for an instance or group until the next call. `undefined` hides a metric. */
  setMetrics(id: string, metrics: Partial<Record<string, number>>): void;
  /** Removes an instance or group with its automated backups, and takes no snapshot. */
  vanish(id: string): Promise<void>;
  /** Has AWS tell of something that happened to an instance or group. Only RDS's events have categories. */
  addEvent(id: string, message: string, categories?: string[]): void;
  /** The next pending change of an instance or group is rolled back as it ends, and only an event says so. */
  failNextChange(id: string, message: string): void;
  setPendingMaintenance(id: string, actions: PendingMaintenanceAction[]): void;
  /** From now on a family, such as `postgres13`, takes Extended Support: without it, a create is refused and a restore upgraded. */
  endStandardSupport(family: string): void;
  /** Opens the maintenance window: whatever is serving starts to apply its pending changes. */
  runMaintenance(): void;
  /** Opens the backup window: each serving instance or group that keeps backups takes an automated snapshot. */
  runBackups(): Promise<void>;
  /** Records a restore point of each serving instance that keeps backups. */
  shipLogs(): Promise<void>;
  /** No transitional state ends until the returned function is called. */
  hold(): () => void;
  /** Unfiltered listings serve the present state until the returned function is called. */
  freezeListings(): () => void;
  addNetwork(additions: NetworkAdditions): void;
}

function listingsOf(region: Region): Listings {
  const groups = [...region.groups.values()];
  return structuredClone({
    instances: [...region.instances.values()].map((it) => describeInstance(region, it)),
    snapshots: [...region.snapshots.values()].map(describeSnapshot),
    backups: describeBackups(region),
    groups: groups.map((group) => describeGroup(region, group)),
    clusters: groups.flatMap((group) => describeMembers(region, group)),
    cacheSnapshots: [...region.cacheSnapshots.values()].map(describeCacheSnapshot),
  });
}

export function controlsOf(region: Region): RegionControls {
  function find(id: string): Instance | Group {
    const found = region.instances.get(id) ?? region.groups.get(id);
    if (!found) throw new Error(`account ${region.account} has no instance or group ${id} in ${region.name}`);
    return found;
  }
  const serving = (): Instance[] => [...region.instances.values()].filter(({ life }) => isServing(life.status));
  const backedUp = (): Instance[] => serving().filter(({ fields }) => fields.BackupRetentionPeriod > 0);

  return {
    ...auroraControls(region),
    get quotas() {
      return region.quotas;
    },
    set quotas(quotas) {
      region.quotas = quotas;
    },
    instances: () => structuredClone([...region.instances.values()].map((it) => describeInstance(region, it))),
    snapshots: (type = 'manual') =>
      structuredClone(
        [...region.snapshots.values()].map(describeSnapshot).filter(({ SnapshotType }) => SnapshotType === type),
      ),
    retainedBackups: () => structuredClone(region.retainedBackups),
    groups: () =>
      structuredClone([...region.groups.values()].map((it) => ({ ...it.fields, ...describeGroup(region, it) }))),
    cacheSnapshots: (type = 'manual') =>
      structuredClone(
        [...region.cacheSnapshots.values()].map(describeCacheSnapshot).filter((it) => it.SnapshotSource === type),
      ),
    parameterGroups: () => structuredClone(Object.fromEntries(region.network.parameterGroups)),
    loginOf: (id) => structuredClone((region.aurora.clusters.get(id) ?? find(id)).database.login),

    setStatus(id, status) {
      const { clusters, members, snapshots } = region.aurora;
      const inAurora = clusters.get(id) ?? members.get(id) ?? snapshots.get(id);
      const isDatabase = region.instances.has(id) || region.groups.has(id);
      const snapshot = isDatabase ? undefined : (region.snapshots.get(id) ?? region.cacheSnapshots.get(id));
      (inAurora ?? snapshot ?? find(id)).life.forced = status;
    },

    patch(id, fields) {
      const { PendingModifiedValues, ...rest } = structuredClone(fields);
      const target = find(id);
      Object.assign(target.fields, rest);
      if (PendingModifiedValues) target.pending = PendingModifiedValues as typeof target.pending;
    },

    setMetrics(id, metrics) {
      find(id);
      region.forcedMetrics.set(id, { ...metrics });
    },

    async vanish(id) {
      const { life, database } = find(id);
      const instance = region.instances.get(id);
      life.abandon();
      (instance ? region.instances : region.groups).delete(id);
      if (instance) endReplication(region, instance);
      await Promise.all([
        database.destroy(),
        instance ? dropAutomatedSnapshots(region, instance) : dropAutomaticSnapshots(region, id),
      ]);
    },

    addEvent(id, Message, EventCategories = []) {
      const found = find(id);
      // ElastiCache files most events under a member.
      if ('tokens' in found)
        recordEvent(region, { SourceType: 'cache-cluster', SourceIdentifier: `${id}-001`, Message });
      else recordEvent(region, { SourceType: 'db-instance', SourceIdentifier: id, Message, EventCategories });
    },

    failNextChange(id, message) {
      find(id).doom = message;
    },

    setPendingMaintenance(id, actions) {
      findInstance(region, id).maintenance = actions;
    },

    endStandardSupport(family) {
      region.expiredFamilies.add(family);
    },

    runMaintenance() {
      maintainClusters(region);
      for (const instance of serving()) applyPending(region, instance);
      for (const group of region.groups.values())
        if (group.life.status === 'available') applyPendingToGroup(region, group);
    },

    async runBackups() {
      const groups = [...region.groups.values()].filter(
        ({ fields, life }) => life.status === 'available' && fields.SnapshotRetentionLimit,
      );
      await Promise.all([
        ...backedUp().map((instance) => takeAutomatedSnapshot(region, instance)),
        ...groups.map((group) => takeAutomaticSnapshot(region, group)),
      ]);
    },

    async shipLogs() {
      const volumes = volumesOf(region).filter(
        ({ fields, life }) => isServing(life.status) && fields.BackupRetentionPeriod > 0,
      );
      await Promise.all(volumes.map((volume) => shipLogs(region, volume)));
    },

    hold: () => region.pace.hold(),

    freezeListings() {
      const frozen = (region.frozen = listingsOf(region));
      return () => {
        if (region.frozen === frozen) region.frozen = undefined;
      };
    },

    addNetwork(additions) {
      region.network.add(additions);
    },
  };
}
