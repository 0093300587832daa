import type { RegionControls } from '@chandler/local-cloud';
import { claimInTags } from './checks/made.ts';
import type { EndDatabase } from './record.ts';

type Tags = { Key?: string; Value?: string }[];

export function databasesIn(aws: RegionControls): EndDatabase[] {
  const groups = { ...aws.parameterGroups(), ...aws.clusterParameterGroups() };
  const instances = aws.instances();
  function described(identifier = '', tags: Tags = [], at: { Address?: string; Port?: number } = {}): EndDatabase {
    return {
      ...{ claim: claimInTags(tags), identifier, endpoint: [at.Address, at.Port].join(':') },
      ...aws.loginOf(identifier),
      tags: Object.fromEntries(tags.map(({ Key = '', Value = '' }) => [Key, Value])),
      replicas: [],
      parameters: {},
    };
  }
  // A group counts once the reboot that it needs is over.
  const valuesOf = (name = '', ...statuses: (string | undefined)[]): Record<string, string> =>
    statuses.every((status) => status === 'in-sync') ? (groups[name]?.values ?? {}) : {};

  // A replica whose source has gone is promoted, and is then listed as a database without a claim.
  const sources = instances.filter((it) => !it.ReadReplicaSourceDBInstanceIdentifier);
  return [
    ...sources.map(({ DBParameterGroups: [group] = [], ...it }) => ({
      ...described(it.DBInstanceIdentifier, it.TagList, it.Endpoint),
      storageGB: it.AllocatedStorage,
      protected: it.DeletionProtection,
      replicas: it.ReadReplicaDBInstanceIdentifiers ?? [],
      parameters: valuesOf(group?.DBParameterGroupName, group?.ParameterApplyStatus),
    })),
    ...aws.clusters().map(({ DBClusterMembers: members = [], ...it }) => ({
      ...described(it.DBClusterIdentifier, it.TagList, { Address: it.Endpoint, Port: it.Port }),
      aurora: true,
      protected: it.DeletionProtection,
      replicas: members.flatMap((member) => (member.IsClusterWriter ? [] : String(member.DBInstanceIdentifier))),
      parameters: valuesOf(it.DBClusterParameterGroup, ...members.map((each) => each.DBClusterParameterGroupStatus)),
    })),
    ...aws.groups().map((it) => ({
      ...described(it.ReplicationGroupId, it.TagList, it.NodeGroups?.[0]?.PrimaryEndpoint),
      parameters: valuesOf(it.CacheParameterGroupName),
    })),
  ];
}

/** The names of the manual snapshots that are available. */
export function snapshotsIn(aws: RegionControls): string[] {
  return [
    ...aws.snapshots().map((it) => [it.Status, it.DBSnapshotIdentifier]),
    ...aws.clusterSnapshots().map((it) => [it.Status, it.DBClusterSnapshotIdentifier]),
    ...aws.cacheSnapshots().map((it) => [it.SnapshotStatus, it.SnapshotName]),
  ].flatMap(([status, name]) => (status === 'available' ? String(name) : []));
}
