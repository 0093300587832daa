import type { DBInstanceAutomatedBackup } from '@aws-sdk/client-rds';
import type { Image } from '../engines/image.ts';
import { arnOf, type Region } from '../region/region.ts';
import type { Instance } from './instance.ts';
import { addSnapshot, fillSnapshot, provenance, type Snapshot } from './snapshot.ts';

/** Named for the minute, as in AWS. Tests are quicker than that, so a name in use moves on to the next minute. */
function addAutomatedSnapshot(region: Region, instance: Instance): Snapshot {
  for (let time = region.now(); ; time += 60_000) {
    const minute = new Date(time).toISOString().slice(0, 16).replace(/[T:]/g, '-');
    const id = `rds:${instance.fields.DBInstanceIdentifier}-${minute}`;
    if (!region.snapshots.has(id)) return addSnapshot(region, instance, id, 'automated');
  }
}

/** A new instance holds just what it was made from, so its first backup needs no copy. */
export function recordFirstBackup(region: Region, instance: Instance, image: Image): void {
  addAutomatedSnapshot(region, instance).image = image.retain();
}

export function takeAutomatedSnapshot(region: Region, instance: Instance): Promise<void> {
  const snapshot = addAutomatedSnapshot(region, instance);
  fillSnapshot(snapshot, instance);
  instance.life.enter({ status: 'backing-up', work: () => snapshot.life.idle });
  return instance.life.idle;
}

export async function dropAutomatedSnapshots(region: Region, { fields }: Instance): Promise<void> {
  const dropped = [...region.snapshots.values()].filter(
    (it) => it.fields.SnapshotType === 'automated' && it.fields.DbiResourceId === fields.DbiResourceId,
  );
  for (const snapshot of dropped) region.snapshots.delete(snapshot.fields.DBSnapshotIdentifier);
  await Promise.all(dropped.map(async ({ image }) => image?.release()));
}

/** One entry, or none if the instance keeps no backups or has never been up. */
function backupOf(region: Region, { fields }: Instance, Status: string): DBInstanceAutomatedBackup[] {
  if (fields.BackupRetentionPeriod === 0 || !fields.InstanceCreateTime) return [];
  return [
    {
      ...provenance(fields),
      Status,
      Region: region.name,
      DBInstanceArn: fields.DBInstanceArn,
      DBInstanceAutomatedBackupsArn: arnOf(
        region,
        'rds',
        `auto-backup:a${fields.DbiResourceId.slice(1).toLowerCase()}`,
      ),
      BackupRetentionPeriod: fields.BackupRetentionPeriod,
      RestoreWindow: { EarliestTime: fields.InstanceCreateTime, LatestTime: new Date(region.now()) },
    },
  ];
}

export function retainBackups(region: Region, instance: Instance): void {
  region.retainedBackups.push(...backupOf(region, instance, 'retained'));
}

export function describeBackups(region: Region): DBInstanceAutomatedBackup[] {
  return [...region.instances.values().flatMap((it) => backupOf(region, it, 'active')), ...region.retainedBackups];
}
