import { describe, expect, it } from 'vitest';
import { outcome, setUp } from '../../test/fixture.ts';

const COMBINATION = 'InvalidParameterCombination';
const HOUR = 3_600_000;

async function setUpInstance(input = {}, options = {}) {
  const fixture = await setUp(options);
  await fixture.createInstance(input);
  return { ...fixture, now: (change) => fixture.modify({ ...change, ApplyImmediately: true }) };
}

describe('pending changes', () => {
  it('wait for the maintenance window', async () => {
    const { region, modify, instance } = await setUpInstance();
    const changes = { DBInstanceClass: 'db.m6g.large', MultiAZ: true, BackupRetentionPeriod: 0 };
    await modify(changes);
    expect(await instance()).toMatchObject({ DBInstanceClass: 'db.t4g.micro', PendingModifiedValues: changes });
    region.runMaintenance();
    expect(region.instances()[0].DBInstanceStatus).toBe('modifying');
    expect(await instance()).toEqual(expect.objectContaining({ ...changes, PendingModifiedValues: {} }));
  });

  it('are all set off by ApplyImmediately on something else', async () => {
    const { modify, now, instance } = await setUpInstance();
    await modify({ DBInstanceClass: 'db.m6g.large' });
    await now({ DeletionProtection: true });
    expect((await instance()).DBInstanceClass).toBe('db.m6g.large');
  });

  it('are left alone by a password change, which shows as pending while the status is still available', async () => {
    const { modify, instance } = await setUpInstance();
    await modify({ MultiAZ: true });
    expect((await modify({ MasterUserPassword: 'second-password' })).DBInstance).toMatchObject({
      DBInstanceStatus: 'available',
      PendingModifiedValues: { MasterUserPassword: '****' },
    });
    expect((await instance()).PendingModifiedValues).toEqual({ MultiAZ: true });
  });

  it('are cancelled by asking for the present value', async () => {
    const { modify } = await setUpInstance();
    await modify({ MultiAZ: true });
    expect(await outcome(modify({ MultiAZ: true }))).toBe(COMBINATION);
    expect((await modify({ MultiAZ: false })).DBInstance.PendingModifiedValues).toEqual({});
  });

  it('never include protection, the storage ceiling or a longer retention', async () => {
    const { modify, now } = await setUpInstance();
    const changes = { DeletionProtection: true, MaxAllocatedStorage: 100, BackupRetentionPeriod: 7 };
    expect((await modify(changes)).DBInstance).toMatchObject({ ...changes, DBInstanceStatus: 'available' });
    await expect(now(changes)).rejects.toThrow('No modifications were requested');
  });
});

describe('storage', () => {
  it('refuses a shrink, a small rise, misplaced Iops and growth past the ceiling', async () => {
    const { now } = await setUpInstance({ AllocatedStorage: 100, MaxAllocatedStorage: 500 });
    await expect(now({ AllocatedStorage: 99 })).rejects.toThrow(/shrink/);
    await expect(now({ AllocatedStorage: 109 })).rejects.toThrow(/10%/);
    await expect(now({ AllocatedStorage: 200, Iops: 3000 })).rejects.toThrow(/can't specify IOPS/);
    await expect(now({ AllocatedStorage: 400 })).rejects.toThrow(/must specify Iops/);
    await expect(now({ AllocatedStorage: 500, Iops: 12_000 })).rejects.toThrow(/Max storage/);
    expect(await outcome(now({ AllocatedStorage: 110 }))).toBe('accepted');
  });

  it('gets the larger gp3 baseline from 400 GiB', async () => {
    const { now, instance } = await setUpInstance();
    await now({ AllocatedStorage: 400, Iops: 12_000 });
    expect(await instance()).toMatchObject({ AllocatedStorage: 400, Iops: 12_000, StorageThroughput: 500 });
  });

  it('is optimised after growth, and meanwhile takes every change but more growth', async () => {
    const { region, now, instance } = await setUpInstance({}, { transitionMs: 400 });
    await now({ AllocatedStorage: 30 });
    const status = () => region.instances()[0].DBInstanceStatus;
    await expect.poll(status, { interval: 5 }).toBe('storage-optimization');
    const release = region.hold();
    await expect(now({ AllocatedStorage: 40 })).rejects.toThrow(/being optimized/);
    await now({ MultiAZ: true });
    release();
    expect(await instance()).toMatchObject({ AllocatedStorage: 30, MultiAZ: true });
  });

  it.each([
    { storageLimit: undefined, allowed: [30], hours: 6 },
    { storageLimit: { changes: 4, hours: 24 }, allowed: [30, 40, 50, 60], hours: 24 },
  ])('grows $allowed.length times in $hours hours', async ({ storageLimit, allowed, hours }) => {
    const { cloud, now, instance } = await setUpInstance({}, { storageLimit });
    for (const AllocatedStorage of allowed) await now({ AllocatedStorage }).then(() => instance());
    cloud.advanceClock((hours - 1) * HOUR);
    await expect(now({ AllocatedStorage: 100 })).rejects.toThrow(/Try again/);
    cloud.advanceClock(HOUR);
    expect(await outcome(now({ AllocatedStorage: 100 }))).toBe('accepted');
  });

  it('does not shrink when autoscaling has passed a pending size', async () => {
    const { region, modify, instance } = await setUpInstance();
    await modify({ AllocatedStorage: 30 });
    region.patch('db', { AllocatedStorage: 50 });
    region.runMaintenance();
    expect(await instance()).toEqual(expect.objectContaining({ AllocatedStorage: 50, PendingModifiedValues: {} }));
  });

  it('turns autoscaling off with a ceiling equal to the size', async () => {
    const { modify } = await setUpInstance({ MaxAllocatedStorage: 100 });
    expect((await modify({ MaxAllocatedStorage: 20 })).DBInstance.MaxAllocatedStorage).toBeUndefined();
  });

  it('takes only growth when full, which cures it', async () => {
    const { region, now, instance } = await setUpInstance();
    region.setStatus('db', 'storage-full');
    expect(await outcome(now({ MultiAZ: true }))).toBe('InvalidDBInstanceState');
    await now({ AllocatedStorage: 30 });
    expect((await instance()).AllocatedStorage).toBe(30);
  });
});

describe('versions', () => {
  it('go only to a listed target, and to another major only with the flag', async () => {
    const { rds, region, now, instance } = await setUpInstance();
    region.patch('db', { EngineVersion: '16.9' });
    const { DBEngineVersions } = await rds.describeDBEngineVersions({ Engine: 'postgres', EngineVersion: '16.9' });
    const majors = DBEngineVersions[0].ValidUpgradeTarget.filter((target) => target.IsMajorVersionUpgrade);
    expect(majors.map((target) => target.EngineVersion)).toEqual(['17.5', '17.6', '17.7', '18.1']);

    await expect(now({ EngineVersion: '16' })).rejects.toThrow('Cannot upgrade postgres from 16.9 to 16.8');
    await expect(now({ EngineVersion: '17.4', AllowMajorVersionUpgrade: true })).rejects.toThrow(/Cannot upgrade/);
    await expect(now({ EngineVersion: '17.5' })).rejects.toThrow(/AllowMajorVersionUpgrade/);
    const { DBInstance } = await now({ EngineVersion: '17.5', AllowMajorVersionUpgrade: true });
    expect(DBInstance.DBInstanceStatus).toBe('upgrading');
    expect(await instance()).toMatchObject({
      EngineVersion: '17.5',
      DBParameterGroups: [{ DBParameterGroupName: 'default.postgres17' }],
    });
  });

  it("need a custom parameter group of the new major's family", async () => {
    const { region, createInstance, modify, instance } = await setUp();
    region.addNetwork({ parameterGroups: [16, 17].map((n) => ({ name: `own${n}`, family: `postgres${n}` })) });
    await createInstance({ DBParameterGroupName: 'own16' });
    const upgrade = { EngineVersion: '17', AllowMajorVersionUpgrade: true };
    expect(await outcome(modify(upgrade))).toBe(COMBINATION);
    expect(await outcome(modify({ ...upgrade, DBParameterGroupName: 'own16' }))).toBe(COMBINATION);
    await modify({ ...upgrade, DBParameterGroupName: 'own17' });
    const { DBInstance } = await modify({ DeletionProtection: true });
    expect(DBInstance.DBParameterGroups[0].DBParameterGroupName).toBe('own16');
    region.runMaintenance();
    expect((await instance()).DBParameterGroups[0].DBParameterGroupName).toBe('own17');
  });

  it('cannot change together with a class that the old one lacks', async () => {
    const { now } = await setUpInstance({ EngineVersion: '13' });
    const change = { EngineVersion: '16', AllowMajorVersionUpgrade: true, DBInstanceClass: 'db.m8g.large' };
    await expect(now(change)).rejects.toThrow(/does not support/);
  });
});

it('cancels a pending upgrade when asked for the running version', async () => {
  const { createInstance, modify } = await setUp();
  const { EngineVersion } = await createInstance();
  const pendingAfter = async (version) =>
    (await modify({ EngineVersion: version, AllowMajorVersionUpgrade: true })).DBInstance.PendingModifiedValues;
  expect((await pendingAfter('17')).EngineVersion).toMatch(/^17/);
  expect((await pendingAfter(EngineVersion))?.EngineVersion).toBeUndefined();
});
