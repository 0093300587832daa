import type { Snapshot } from '@aws-sdk/client-elasticache';
import type { Image } from '../engines/image.ts';
import { newIdentifier } from '../region/identifiers.ts';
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

  const source = structuredClone(group.fields);
  const CacheClusterId = member ?? source.MemberClusters[0];
  const snapshot: CacheSnapshot = {
    source,
    life: new Lifecycle(region.pace),
    fields: {
      SnapshotName: name,
      ARN: arnOf(region, 'elasticache', `snapshot:${name}`),
      SnapshotSource: 'manual',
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
