import { describe, expect, it } from 'vitest';
import { instanceInput, outcome, setUp } from '../../test/fixture.ts';

const db = { DBInstanceIdentifier: 'db' };
const skip = { ...db, SkipFinalSnapshot: true };
const final = { ...db, FinalDBSnapshotIdentifier: 'final' };

describe('DeleteDBInstance', () => {
  it('refuses while protected, with neither or both snapshot options, or when the snapshot cannot be made', async () => {
    const { rds, region, createInstance, modify, instance } = await setUp();
    await createInstance({ DeletionProtection: true });
    await expect(rds.deleteDBInstance(skip)).rejects.toThrow(/deletion protection/);
    await modify({ DeletionProtection: false });
    expect(await outcome(rds.deleteDBInstance(db))).toBe('InvalidParameterCombination');
    expect(await outcome(rds.deleteDBInstance({ ...skip, ...final }))).toBe('InvalidParameterCombination');

    await rds.createDBSnapshot({ ...db, DBSnapshotIdentifier: 'final' });
    await instance();
    expect(await outcome(rds.deleteDBInstance(final))).toBe('DBSnapshotAlreadyExists');
    region.quotas.snapshots = 1;
    const other = { ...db, FinalDBSnapshotIdentifier: 'other' };
    expect(await outcome(rds.deleteDBInstance(other))).toBe('SnapshotQuotaExceeded');
    expect(region.instances()[0].DBInstanceStatus).toBe('available');
  });

  it.each([
    ['available', true, 'with a snapshot'],
    ['storage-optimization', true, 'with a snapshot'],
    ['backing-up', false, 'not at all'],
    ['modifying', false, 'not at all'],
    ['deleting', false, 'not at all'],
    ['never-heard-of-it', false, 'not at all'],
    ['creating', false, 'without one'],
    ['failed', false, 'without one'],
    ['stopped', false, 'without one'],
  ])('in %s, is modifiable: %s, and deletes %s', async (status, modifiable, deletes) => {
    const { rds, region, createInstance, modify } = await setUp();
    await createInstance();
    region.setStatus('db', status);
    const verdict = (allowed) => (allowed ? 'accepted' : 'InvalidDBInstanceState');
    region.hold();
    expect(await outcome(modify({ BackupRetentionPeriod: 7 }))).toBe(verdict(modifiable));
    expect(await outcome(rds.deleteDBInstance(final))).toBe(verdict(deletes === 'with a snapshot'));
    expect(await outcome(rds.deleteDBInstance(skip))).toBe(verdict(deletes === 'without one'));
    expect(region.instances()[0].DBInstanceStatus).toBe(deletes === 'not at all' ? status : 'deleting');
  });

  it('cuts a create short', async () => {
    const { rds, region } = await setUp();
    const release = region.hold();
    await rds.createDBInstance(instanceInput);
    await rds.deleteDBInstance(skip);
    release();
    await expect.poll(() => region.instances()).toEqual([]);
    expect(region.snapshots('automated')).toEqual([]);
  });

  it('leaves a final snapshot that every kind of query finds, and drops automated backups', async () => {
    const { rds, region, createInstance } = await setUp();
    const { DbiResourceId } = await createInstance();
    const find = async (query) => (await rds.describeDBSnapshots(query)).DBSnapshots;
    const release = region.hold();
    await rds.deleteDBInstance(final);
    expect(await find(db)).toMatchObject([{ Status: 'creating' }, { SnapshotType: 'automated' }]);
    release();
    await expect.poll(() => region.instances()).toEqual([]);

    for (const query of [{}, db, { DbiResourceId }, { DBSnapshotIdentifier: 'final' }, { SnapshotType: 'manual' }]) {
      expect(await find(query)).toMatchObject([{ DBSnapshotIdentifier: 'final', Status: 'available', DbiResourceId }]);
    }
    expect(await find({ DBInstanceIdentifier: 'other' })).toEqual([]);
    expect(region.retainedBackups()).toEqual([]);
  });

  it('retains automated backups when told to', async () => {
    const { rds, region, createInstance } = await setUp();
    const { DbiResourceId } = await createInstance();
    await rds.deleteDBInstance({ ...skip, DeleteAutomatedBackups: false });
    await expect.poll(() => region.retainedBackups()).toHaveLength(1);
    const { DBInstanceAutomatedBackups } = await rds.describeDBInstanceAutomatedBackups(db);
    expect(DBInstanceAutomatedBackups).toMatchObject([{ Status: 'retained', DbiResourceId }]);
    expect(region.snapshots('automated')).toHaveLength(1);
  });
});

describe('snapshots', () => {
  const snapshot = { DBSnapshotIdentifier: 'copy' };

  it("restore with the source's tags and encryption, but not its protection, Multi-AZ or network", async () => {
    const { rds, region, createInstance, instance } = await setUp();
    region.addNetwork({ subnetGroups: ['own'] });
    const Tags = [{ Key: 'owner', Value: 'a' }];
    await createInstance({
      Tags,
      StorageEncrypted: true,
      DeletionProtection: true,
      MultiAZ: true,
      DBSubnetGroupName: 'own',
    });
    const restore = (input) =>
      outcome(rds.restoreDBInstanceFromDBSnapshot({ DBInstanceIdentifier: 'new', ...snapshot, ...input }));
    expect(await restore()).toBe('DBSnapshotNotFound');
    const release = region.hold();
    await rds.createDBSnapshot({ ...db, ...snapshot });
    expect(await restore()).toBe('InvalidDBSnapshotState');
    expect(await outcome(rds.createDBSnapshot({ ...db, ...snapshot }))).toBe('DBSnapshotAlreadyExists');
    expect(await outcome(rds.createDBSnapshot({ ...db, DBSnapshotIdentifier: 'b' }))).toBe('InvalidDBInstanceState');
    release();
    await instance();

    expect(await restore({ DBName: 'other' })).toBe('InvalidParameterCombination');
    expect(await restore(db)).toBe('DBInstanceAlreadyExists');
    await restore();
    expect(await instance('new')).toMatchObject({
      TagList: Tags,
      DBName: 'shop',
      StorageEncrypted: true,
      DeletionProtection: false,
      MultiAZ: false,
      PubliclyAccessible: true,
    });
  });

  it('can be deleted only if manual', async () => {
    const { rds, region, createInstance, instance } = await setUp();
    await createInstance();
    await rds.createDBSnapshot({ ...db, ...snapshot });
    await instance();
    const { DBSnapshotIdentifier } = region.snapshots('automated')[0];
    expect(await outcome(rds.deleteDBSnapshot({ DBSnapshotIdentifier }))).toBe('InvalidDBSnapshotState');
    await rds.deleteDBSnapshot(snapshot);
    await expect.poll(() => outcome(rds.describeDBSnapshots(snapshot))).toBe('DBSnapshotNotFound');
  });
});
