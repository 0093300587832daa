import type { Snapshot } from '@aws-sdk/client-elasticache';
import type { Image } from '../engines/image.ts';
import { datedName, newIdentifier } from '../region/identifiers.ts';
import { Lifecycle } from '../region/lifecycle.ts';
import { arnOf, type Region } from '../region/region.ts';
import type { Tag } from '../region/tags.ts';
import { given } from '../wire/action.ts';
import { refuse } from '../wire/errors.ts';
import type { Group, GroupFields } from './group.ts';

export interface CacheSnapshot {
  readonly fields: Snapshot & { SnapshotName: string; TagList: Tag[] };
  /** The group as it was. */
  readonly source: GroupFields;
  readonly life: Lifecycle;
  /** Absent until the copy has been made. */
  image?: Image;
}

export function describeCacheSnapshot({ fields: { TagList, ...told }, life }: CacheSnapshot): Snapshot {
  return { ...told, SnapshotStatus: life.status };
}

export function findSnapshot(region: Region, name: string): CacheSnapshot {
  return (
    region.cacheSnapshots.get(name.toLowerCase()) ?? refuse('SnapshotNotFoundFault', `Snapshot ${name} not found.`)
  );
}

export function wrongSnapshotState({ fields, life }: CacheSnapshot): never {
  refuse('InvalidSnapshotState', `Snapshot ${fields.SnapshotName} is ${life.status}, not available.`);
}

export function restorable(region: Region, name: string): CacheSnapshot {
  const snapshot = findSnapshot(region, name);
  return snapshot.life.status === 'available' ? snapshot : wrongSnapshotState(snapshot);
}

export function takeSnapshot(region: Region, group: Group, requestedName: string, member?: string): CacheSnapshot {
  const name = newIdentifier('SnapshotName', requestedName, 40);
  if (region.cacheSnapshots.has(name)) refuse('SnapshotAlreadyExistsFault', `A snapshot named ${name} already exists.`);
  return addSnapshot(region, group, name, 'manual', member);
}

export function takeAutomaticSnapshot(region: Region, group: Group): Promise<void> {
  const { SnapshottingClusterId: member, ReplicationGroupId } = group.fields;
  const name = datedName(`automatic.${member ?? ReplicationGroupId}`, region.now(), region.cacheSnapshots);
  const snapshot = addSnapshot(region, group, name, 'automated', member);
  group.life.enter({ status: 'snapshotting', work: () => snapshot.life.idle });
  return group.life.idle;
}

/** Unlike RDS, ElastiCache cannot retain them when their group goes. */
export async function dropAutomaticSnapshots(region: Region, groupId: string): Promise<void> {
  const dropped = [...region.cacheSnapshots.values()].filter(
    ({ fields, source }) => fields.SnapshotSource === 'automated' && source.ReplicationGroupId === groupId,
  );
  for (const { fields } of dropped) region.cacheSnapshots.delete(fields.SnapshotName);
  await Promise.all(dropped.map(async ({ image }) => image?.release()));
}

function addSnapshot(
  region: Region,
  group: Group,
  name: string,
  type: 'manual' | 'automated',
  member?: string,
): CacheSnapshot {
  const source = structuredClone(group.fields);
  const CacheClusterId = member ?? source.MemberClusters[0];
  const snapshot: CacheSnapshot = {
    source,
    life: new Lifecycle(region.pace),
    fields: {
      SnapshotName: name,
      ARN: arnOf(region, 'elasticache', `snapshot:${name}`),
      SnapshotSource: type,
      ReplicationGroupId: source.ReplicationGroupId,
      ReplicationGroupDescription: source.Description,
      CacheClusterId,
      Engine: source.Engine,
      EngineVersion: source.EngineVersion,
      CacheNodeType: source.CacheNodeType,
      CacheParameterGroupName: source.CacheParameterGroupName,
      CacheSubnetGroupName: source.CacheSubnetGroupName,
      AutomaticFailover: source.AutomaticFailover,
      NumNodeGroups: 1,
      NodeSnapshots: [{ CacheClusterId, CacheNodeId: '0001', SnapshotCreateTime: new Date(region.now()) }],
      ...given({ KmsKeyId: source.KmsKeyId, Port: group.port }),
      TagList: source.TagList,
    },
  };
  snapshot.life.enter({ status: 'creating', work: async () => (snapshot.image = await group.database.snapshot()) });
  region.cacheSnapshots.set(name, snapshot);
  return snapshot;
}
