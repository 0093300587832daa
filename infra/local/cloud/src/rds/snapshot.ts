import type { DBSnapshot } from '@aws-sdk/client-rds';
import type { Image } from '../engines/image.ts';
import { newIdentifier } from '../region/identifiers.ts';
import { Lifecycle } from '../region/lifecycle.ts';
import { arnOf, type Region } from '../region/region.ts';
import type { Tag } from '../region/tags.ts';
import { given } from '../wire/action.ts';
import { refuse } from '../wire/errors.ts';
import type { Instance, InstanceFields } from './instance.ts';

export interface Snapshot {
  readonly fields: DBSnapshot & { DBSnapshotIdentifier: string; TagList: Tag[] };
  /** The instance as it was. */
  readonly source: InstanceFields;
  readonly life: Lifecycle;
  /** Absent until the copy has been made. */
  image?: Image;
}

export function describeSnapshot({ fields, life }: Snapshot): DBSnapshot {
  return { ...fields, Status: life.status, PercentProgress: life.status === 'creating' ? 0 : 100 };
}

/** Takes an identifier, in any case, or an ARN. */
export function findSnapshot(region: Region, name: string): Snapshot {
  const found = name.startsWith('arn:')
    ? region.snapshots.values().find(({ fields }) => fields.DBSnapshotArn === name)
    : region.snapshots.get(name.toLowerCase());
  return found ?? refuse('DBSnapshotNotFound', `DBSnapshot ${name} not found.`);
}

/** What snapshots and automated backups both say about their instance. */
export function provenance(source: InstanceFields): Omit<DBSnapshot, 'Status'> {
  return given({
    DBInstanceIdentifier: source.DBInstanceIdentifier,
    DbiResourceId: source.DbiResourceId,
    InstanceCreateTime: source.InstanceCreateTime,
    Engine: source.Engine,
    EngineVersion: source.EngineVersion,
    LicenseModel: source.LicenseModel,
    MasterUsername: source.MasterUsername,
    Port: source.Endpoint?.Port,
    AvailabilityZone: source.AvailabilityZone,
    AllocatedStorage: source.AllocatedStorage,
    StorageType: source.StorageType,
    Iops: source.Iops,
    Encrypted: source.StorageEncrypted,
    KmsKeyId: source.KmsKeyId,
  });
}

/** Lists a snapshot that has no contents yet. */
export function addSnapshot(region: Region, instance: Instance, id: string, type: 'manual' | 'automated'): Snapshot {
  const source = structuredClone(instance.fields);
  const snapshot: Snapshot = {
    source,
    life: new Lifecycle(region.pace),
    fields: {
      ...provenance(source),
      DBSnapshotIdentifier: id,
      DBSnapshotArn: arnOf(region, 'rds', `snapshot:${id}`),
      SnapshotType: type,
      SnapshotCreateTime: new Date(region.now()),
      TagList: source.CopyTagsToSnapshot ? source.TagList : [],
    },
  };
  region.snapshots.set(id, snapshot);
  return snapshot;
}

export function fillSnapshot(snapshot: Snapshot, { database }: Instance): void {
  snapshot.life.enter({ status: 'creating', work: async () => (snapshot.image = await database.snapshot()) });
}

export function takeManualSnapshot(region: Region, instance: Instance, name: string): Snapshot {
  const id = newIdentifier('DBSnapshotIdentifier', name, 255);
  if (region.snapshots.has(id)) refuse('DBSnapshotAlreadyExists', `A snapshot named ${id} already exists.`);
  const manual = [...region.snapshots.values()].filter(({ fields }) => fields.SnapshotType === 'manual');
  if (manual.length >= region.quotas.snapshots) {
    refuse('SnapshotQuotaExceeded', `The request would exceed the quota of ${region.quotas.snapshots} snapshots.`);
  }
  const snapshot = addSnapshot(region, instance, id, 'manual');
  fillSnapshot(snapshot, instance);
  return snapshot;
}
