import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { Namespace } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { describe, test } from 'vitest';
import { logsIn, readRow, writeRow } from './sql.ts';
import { useWorld } from './world.ts';

let world;
useWorld({}, (started) => (world = started));

const consentIn = ({ message }) => message.match(/start-empty=([\w-]+)/)[1];

describe.concurrent('a database that vanishes', () => {
  test.for(['postgres', 'redis'])(
    'is not replaced until a person agrees, for that loss alone: %s',
    async (engine, { expect }) => {
      const tenant = await world.tenant();
      const claim = await tenant.readyClaim({ engine });
      const passwords = [await claim.masterPassword()];

      await tenant.aws.vanish(claim.identifier);
      const stalled = await claim.stalled('DatabaseMissing');
      expect(await claim.status()).toMatchObject({ phase: 'Failed' });
      expect(tenant.writes()).toHaveLength(1);

      await claim.annotate(CLAIM_ANNOTATIONS.startEmpty, consentIn(stalled));
      await claim.settled();
      expect(await logsIn(await claim.secret())).toBe(true);
      expect((await claim.record()).history).toMatchObject([{ passwords }]);

      await tenant.aws.vanish(claim.identifier);
      await claim.stalled('DatabaseMissing');
      expect(tenant.writes()).toHaveLength(2);
    },
  );

  test('is reported with its snapshots, and comes back when one is restored under its name', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    await writeRow(await claim.secret());
    const names = { DBInstanceIdentifier: claim.identifier, DBSnapshotIdentifier: 'friday' };
    await tenant.rds.createDBSnapshot(names);
    await waitFor('the snapshot', () => tenant.aws.snapshots()[0].Status === 'available');

    await tenant.aws.vanish(claim.identifier);
    expect((await claim.stalled('DatabaseMissing')).message).toContain('Its snapshots: friday');
    await tenant.rds.restoreDBInstanceFromDBSnapshot(names);

    await claim.settled();
    expect(await readRow(await claim.secret())).toBe('precious');
    expect(claim.database().PubliclyAccessible).toBe(false);
  });

  test('along with its Vault record is still not replaced', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();

    await claim.loseRecord();
    await tenant.aws.vanish(claim.identifier);

    await claim.stalled('DatabaseMissing');
    await claim.remove();
    expect(tenant.writes()).toHaveLength(1);
  });

  test('from a stale listing only is not missed, and its deletion is not skipped', async ({ expect }) => {
    const tenant = await world.tenant();
    tenant.aws.freezeListings();
    const claim = await tenant.readyClaim();
    await tenant.sweeps(3);
    expect(await claim.events('DatabaseMissing')).toEqual([]);

    await claim.remove();

    expect([claim.database(), claim.snapshots().length]).toEqual([undefined, 1]);
  });
});

describe.concurrent('a claim that is reverted, then un-reverted', () => {
  test('in production waits, and gets its rows and password back from a restore', async ({ expect }) => {
    const tenant = await world.tenant({ deletionDelay: '0s' });
    const claim = await tenant.readyClaim({ environment: 'production' });
    const before = await claim.secret();
    await writeRow(before);
    await claim.remove();

    await claim.reapply();
    const [DBSnapshotIdentifier] = claim.snapshots();
    expect((await claim.stalled('FinalSnapshotExists')).message).toContain(DBSnapshotIdentifier);
    expect(claim.database()).toBeUndefined();
    await tenant.rds.restoreDBInstanceFromDBSnapshot({ DBInstanceIdentifier: claim.identifier, DBSnapshotIdentifier });

    await claim.has('Ready', 'True');
    const after = await claim.secret();
    expect([await readRow(after), after.password]).toEqual(['precious', before.password]);
    await claim.settled();
    await claim.remove();
    expect(claim.snapshots()).toHaveLength(2);
  });

  test.for(['postgres', 'redis'])(
    'in production waits even without its tombstone, until told to start empty: %s',
    async (engine, { expect }) => {
      const tenant = await world.tenant({ deletionDelay: '0s' });
      const claim = await tenant.readyClaim({ engine, environment: 'production' });
      await claim.remove();
      await claim.loseRecord();

      await claim.reapply();
      await claim.annotate(CLAIM_ANNOTATIONS.startEmpty, consentIn(await claim.stalled('FinalSnapshotExists')));

      await claim.settled();
      expect(await logsIn(await claim.secret())).toBe(true);
    },
  );

  test("in staging starts empty, and keeps the final snapshot's password", async ({ expect }) => {
    const claim = await (await world.tenant()).readyClaim();
    const [{ password }, master] = [await claim.secret(), await claim.masterPassword()];
    await claim.remove();

    await claim.reapply();
    await claim.settled();

    const [finalSnapshot] = claim.snapshots();
    expect((await claim.event('StartingEmpty')).message).toContain(finalSnapshot);
    expect((await claim.record()).history).toMatchObject([{ passwords: [master], login: { password }, finalSnapshot }]);
    await claim.remove();
    expect(claim.snapshots()).toHaveLength(2);
  });
});

describe.concurrent('a final snapshot that AWS cannot take', () => {
  test.for([
    ['postgres', 'failed'],
    ['postgres', 'stopped'],
    ['redis', 'create-failed'],
  ])(
    'of a %s database that is %s stalls the deletion until a person skips it',
    async ([engine, status], { expect }) => {
      const tenant = await world.tenant();
      const claim = await tenant.readyClaim({ engine });
      tenant.aws.setStatus(claim.identifier, status);

      await claim.delete();
      expect((await claim.stalled('FinalSnapshotImpossible')).message).toContain('skip-final-snapshot=true');
      expect(claim.database()).toBeDefined();

      await claim.annotate(CLAIM_ANNOTATIONS.skipFinalSnapshot, 'true');
      await claim.gone();
      expect([claim.database(), claim.snapshots(), await claim.finalSnapshot()]).toEqual([undefined, [], undefined]);
    },
  );

  test('for want of quota is taken once there is room', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    tenant.aws.quotas.snapshots = 0;

    await claim.delete();
    expect((await claim.stalled('FinalSnapshotImpossible')).message).toContain('SnapshotQuotaExceeded');
    expect(await claim.condition('Ready')).toMatchObject({ status: 'True' });
    await claim.deleteSecret();
    expect(await logsIn(await waitFor('the Secret', claim.secret))).toBe(true);
    tenant.aws.quotas.snapshots = 1;

    await claim.gone();
    expect(claim.snapshots()).toHaveLength(1);
  });

  test('keeps the next database waiting while an unanswered delete without one could arrive', async ({ expect }) => {
    const tenant = await world.tenant();
    const annotations = { [CLAIM_ANNOTATIONS.skipFinalSnapshot]: 'true' };
    const claim = await tenant.readyClaim({}, { annotations });
    const match = ({ body }) => body.includes('Action=DeleteDBInstance') && body.includes(claim.identifier);
    using lost = world.cloudProxy.inject({ match, times: 1, drop: 'request' });
    tenant.aws.setStatus(claim.identifier, 'failed');
    await claim.remove();
    const [{ identifier, until }] = (await claim.record()).unansweredDeletes;

    const next = await tenant.readyClaim();

    expect([lost.hits, next.identifier]).toEqual([1, identifier]);
    expect(Date.parse(next.database().InstanceCreateTime)).toBeGreaterThanOrEqual(until);
  });

  test('is the only kind that consent skips', async ({ expect }) => {
    const annotations = { [CLAIM_ANNOTATIONS.skipFinalSnapshot]: 'true' };
    const claim = await (await world.tenant()).readyClaim({}, { annotations });
    await claim.remove();
    expect(claim.snapshots()).toHaveLength(1);
  });
});

test.concurrent('deleting the namespace of a protected claim deletes no database', async ({ expect }) => {
  const tenant = await world.tenant();
  const claim = await tenant.readyClaim({ deletionProtection: true });

  await world.cluster.kube.delete(Namespace, { name: tenant.namespace });

  await claim.stalled('DeletionProtected');
  expect(tenant.writes()).toHaveLength(1);
});
