import { CLAIM_ANNOTATIONS, DatabaseClaim } from '@chandler/apis';
import { waitFor } from '@chandler/processes';
import { describe, test } from 'vitest';
import { logsIn, readRow, run, writeRow } from './sql.ts';
import { useWorld } from './world.ts';

let world;
useWorld({ workers: 1, env: { CHANDLER_CALL_TIMEOUT: '3s' } }, (started) => (world = started));

const databases = (tenant) => [...tenant.aws.instances(), ...tenant.aws.groups()];
const spoilRow = (secret) => run(secret, { sql: "UPDATE kept SET v = 'spoilt'", redis: ['SET', 'kept', 'spoilt'] });

describe.concurrent.for(['postgres', 'mysql', 'redis'])('a restore of %s', (engine) => {
  test("from a deleted claim's final snapshot has its rows, and a password of its own", async ({ expect }) => {
    const tenant = await world.tenant();
    const source = await tenant.readyClaim({ engine });
    const first = await source.secret();
    const master = { ...first, uri: Object.assign(new URL(first.uri), (await source.resource()).master).href };
    const rotated = await source.rotate();
    await writeRow(rotated);
    await source.remove();

    const copy = await tenant.claim({ engine, restoreFrom: { finalSnapshotOf: 'db' } }, { name: 'copy' });
    await copy.has('Ready', 'True');

    const secret = await copy.secret();
    expect(await readRow(secret)).toBe('precious');
    for (const old of [master, first, rotated]) {
      expect(await logsIn({ ...secret, uri: old.uri.replace(`:${old.port}`, `:${secret.port}`) })).toBe(false);
    }
    expect(copy.tags()).toMatchObject({ 'infra.platform.example.com/claim': 'copy' });
  });

  test('from a DatabaseSnapshot has the rows of that moment', async ({ expect }) => {
    const tenant = await world.tenant();
    const source = await tenant.readyClaim({ engine });
    await writeRow(await source.secret());
    const snapshot = await tenant.readySnapshot(source);
    await spoilRow(await source.secret());

    const copy = await tenant.readyClaim({ engine, restoreFrom: { snapshot: snapshot.name } }, { name: 'copy' });

    expect([await readRow(await copy.secret()), await readRow(await source.secret())]).toEqual(['precious', 'spoilt']);
  });
});

describe.concurrent('a restore', () => {
  test("to a point in time lands in its class's network, with its source's size counted", async ({ expect }) => {
    const tenant = await world.tenant({ subnetGroup: 'private', securityGroups: ['sg-1'] });
    tenant.aws.addNetwork({ subnetGroups: ['private'], securityGroups: ['sg-1'] });
    const source = await tenant.readyClaim({ storageGB: 50, databaseName: 'shop' });
    await writeRow(await source.secret());
    await tenant.aws.shipLogs();
    const time = source.database().LatestRestorableTime.toISOString();
    await spoilRow(await source.secret());
    await tenant.aws.shipLogs();

    const copy = await tenant.readyClaim({ restoreFrom: { claim: 'db', time } }, { name: 'copy' });

    expect(await readRow(await copy.secret())).toBe('precious');
    const network = {
      DBSubnetGroup: { DBSubnetGroupName: 'private' },
      VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-1' }],
    };
    expect(tenant.writes().find(({ Action }) => Action.startsWith('Restore'))).toMatchObject({
      PubliclyAccessible: false,
    });
    expect([copy.database(), await copy.resource()]).toMatchObject([network, { storageGB: 50, databaseName: 'shop' }]);
  });

  test('with a list for its time, which the API server lets through, can still be deleted', async ({ expect }) => {
    const tenant = await world.tenant();
    const { apiVersion, kind, spec } = await (await tenant.readyClaim()).get();
    const metadata = { namespace: tenant.namespace, name: 'copy' };
    const { kube } = world.cluster;
    // Server-side apply would refuse it.
    await kube.create(DatabaseClaim, {
      apiVersion,
      kind,
      metadata,
      spec: { ...spec, restoreFrom: { claim: 'db', time: [] } },
    });

    await expect.poll(async () => JSON.stringify(await kube.get(DatabaseClaim, metadata))).toContain('wrong type');

    await kube.delete(DatabaseClaim, metadata);
    await expect.poll(() => kube.get(DatabaseClaim, metadata)).toBeUndefined();
  });

  test("cannot reach another namespace's data, even in the same account", async ({ expect }) => {
    const victim = await world.tenant();
    const theirs = await victim.readyClaim();
    const { name, awsName } = await victim.readySnapshot(theirs);
    const thief = await world.tenant({ region: victim.region });
    const sources = [{ snapshot: name }, { claim: 'db' }, { finalSnapshotOf: 'db' }, { awsSnapshot: awsName }];

    const claims = await Promise.all(
      sources.map((restoreFrom, n) => thief.claim({ restoreFrom }, { name: `thief-${n}` })),
    );

    await Promise.all(claims.map((claim) => claim.stalled('RestoreRefused')));
    await expect(thief.claim({ restoreFrom: { claim: `../${victim.namespace}/db.db` } })).rejects.toThrow(
      'should match',
    );
    expect(databases(victim)).toHaveLength(1);
  });

  test('never overwrites a database, and one left in Git does not answer a later loss unless confirmed', async ({
    expect,
  }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    await writeRow(await claim.secret());
    const snapshot = await tenant.readySnapshot(claim);
    await spoilRow(await claim.secret());

    await claim.edit({ restoreFrom: { snapshot: snapshot.name } });
    await claim.event('RestoreIgnored');
    expect(await readRow(await claim.secret())).toBe('spoilt');

    await tenant.aws.vanish(claim.identifier);
    const { message } = await claim.stalled('DatabaseMissing');
    await claim.annotate(CLAIM_ANNOTATIONS.restore, message.match(/restore=(\w+)/)[1]);
    await claim.settled();
    expect(await readRow(await claim.secret())).toBe('precious');
  });

  test('brings a missing database back under its own name, after a wrong source and a change of mind', async ({
    expect,
  }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    await writeRow(await claim.secret());
    const { awsName } = await tenant.readySnapshot(claim);
    await tenant.aws.vanish(claim.identifier);
    await claim.stalled('DatabaseMissing');

    await claim.edit({ restoreFrom: { claim: 'db' } });
    await claim.stalled('RestoreRefused');
    await claim.edit({ restoreFrom: null });
    await claim.stalled('DatabaseMissing');
    await claim.edit({ restoreFrom: { awsSnapshot: awsName } });

    await claim.settled();
    expect(await readRow(await claim.secret())).toBe('precious');
  });

  test('answers an un-reverted production claim, each time', async ({ expect }) => {
    const tenant = await world.tenant({ deletionDelay: '0s', finalSnapshots: { keep: 1 } });
    const first = await tenant.readyClaim({ environment: 'production' });
    await writeRow(await first.secret());
    await first.remove();
    await first.reapply();
    await first.stalled('FinalSnapshotExists');

    const claim = await tenant.readyClaim({ environment: 'production', restoreFrom: { finalSnapshotOf: 'db' } });
    expect(await readRow(await claim.secret())).toBe('precious');
    await spoilRow(await claim.secret());
    await claim.remove();
    await expect.poll(claim.snapshots).toEqual([await claim.finalSnapshot()]);

    await claim.reapply();
    await claim.settled();
    expect(await readRow(await claim.secret())).toBe('spoilt');
  });
});

describe.concurrent('a DatabaseSnapshot', () => {
  test('keeps its AWS snapshot when deleted, and finds it again, even without its claim', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    const snapshot = await tenant.readySnapshot(claim);
    const { status } = await snapshot.get();

    await snapshot.remove();
    await claim.remove();
    const again = await tenant.readySnapshot(claim);

    expect((await again.get()).status).toMatchObject({ snapshotName: status.snapshotName, takenAt: status.takenAt });
    expect(tenant.writes().filter(({ Action }) => Action === 'CreateDBSnapshot')).toHaveLength(1);
  });

  test.for(['postgres', 'redis'])(
    'of %s deletes its AWS snapshot when it says so, and can then be taken anew',
    async (engine, { expect }) => {
      const tenant = await world.tenant();
      const claim = await tenant.readyClaim({ engine });

      await (await tenant.readySnapshot(claim, { deletionPolicy: 'Delete' })).remove();
      expect(claim.snapshots()).toEqual([]);

      const { awsName } = await tenant.readySnapshot(claim);
      expect(claim.snapshots()).toEqual([awsName]);
    },
  );

  test('waits for its claim, and is never silently taken again', async ({ expect }) => {
    const tenant = await world.tenant();
    const snapshot = await tenant.snapshot({ ref: { name: 'db' } });
    await snapshot.reason('WaitingForClaim');
    await tenant.readyClaim();
    const { snapshotName } = (await snapshot.reason('Available')).status;

    await tenant.rds.deleteDBSnapshot({ DBSnapshotIdentifier: snapshotName });
    await waitFor('it to go', () => tenant.aws.snapshots().length === 0);
    await snapshot.nudge();

    expect((await snapshot.reason('SnapshotMissing')).status.phase).toBe('Failed');
  });

  test('shows why AWS will not take it', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    tenant.aws.quotas.snapshots = 0;

    const snapshot = await tenant.snapshot(claim);

    await expect.poll(async () => JSON.stringify((await snapshot.get()).status)).toContain('SnapshotQuotaExceeded');
    tenant.aws.quotas.snapshots = 1;
    await snapshot.reason('Available');
  });
});

test.concurrent.for(['postgres', 'redis'])(
  'a schedule of %s keeps so many, and prunes no other snapshot',
  async (engine, { expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ engine });
    const { awsName } = await tenant.readySnapshot(claim);
    const pruned = () => tenant.writes().filter(({ Action }) => /^Delete.*Snapshot/.test(Action));

    await tenant.setClass({ snapshotSchedules: [{ name: 'often', cron: '* * * * * *', keep: 2 }] });
    await waitFor('pruning', () => pruned().length >= 2);
    await tenant.setClass({ snapshotSchedules: [{ name: 'often', cron: '0 0 29 2 *', keep: 2 }] });

    const taken = async () => (await claim.resource()).features.snapshots.schedules.often.taken;
    await claim.has('JobsHealthy', 'True', 'Idle');
    await expect
      .poll(async () =>
        claim
          .snapshots()
          .filter((name) => name !== awsName)
          .slice(0, 2),
      )
      .toEqual(await taken());
    expect(claim.snapshots()).toContain(awsName);
    expect(await taken()).toHaveLength(2);
  },
);

test.concurrent('a schedule that never fires is reported on its class', async ({ expect }) => {
  const { name } = await world.tenant({ snapshotSchedules: [{ name: 'nightly', cron: '0 25 * * *', keep: 1 }] });
  await expect.poll(() => world.cluster.kubectl('get', 'dbclass', name, '--output=yaml')).toContain('InvalidSchedule');
});

describe.concurrent('an upgrade', () => {
  test.for([
    { engine: 'postgres', from: '16.4', to: '17', gets: '17.7' },
    { engine: 'mysql', from: '8.0.41', to: '8.0.42', gets: '8.0.42' },
    { engine: 'redis', from: '6.2', to: '7.0', gets: '7.0.7' },
  ])(
    'of $engine from $from to $to takes a snapshot first, and waits for the window',
    async ({ engine, from, to, gets }, { expect }) => {
      const parameterGroups = { 16: 'sixteen', 17: 'seventeen' };
      const tenant = await world.tenant({ engines: { postgres: { parameterGroups } } });
      tenant.aws.addNetwork({
        parameterGroups: Object.entries(parameterGroups).map(([major, name]) => ({ name, family: `postgres${major}` })),
      });
      const claim = await tenant.readyClaim({ engine, version: from });
      const release = tenant.aws.hold();

      await claim.edit({ version: to });
      await waitFor('the snapshot', () => claim.snapshots().length);
      await claim.has('Reconciling', 'True', 'SnapshotBeforeUpgrade');
      expect(tenant.writes()).toHaveLength(2);
      release();
      await claim.has('Synced', 'False', 'WaitingForMaintenanceWindow');
      tenant.aws.runMaintenance();

      expect((await claim.settled()).status.version).toBe(gets);
      expect(tenant.writes().slice(2)).toMatchObject([{ ApplyImmediately: false }]);
      if (engine === 'postgres')
        expect(claim.database().DBParameterGroups).toMatchObject([{ DBParameterGroupName: 'seventeen' }]);
    },
  );

  test('that is impossible is Stalled, and lists the possible ones', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ version: '16.10' });

    await claim.edit({ version: '19' });

    expect((await claim.stalled('UpgradeImpossible')).message).toContain('choose from 16.11, 17.6, 17.7, 18.1');
    expect([(await claim.status()).phase, tenant.writes().length]).toEqual(['Ready', 1]);
  });

  test('is called off by a revert before the window', async ({ expect }) => {
    const claim = await (await world.tenant()).readyClaim({ version: '16' });
    await claim.edit({ version: '17' });
    await claim.has('Synced', 'False', 'WaitingForMaintenanceWindow');

    await claim.edit({ version: '16' });
    await claim.settled();

    expect(claim.database()).toMatchObject({ EngineVersion: '16.8', PendingModifiedValues: {} });
    expect(claim.database().PendingModifiedValues.EngineVersion).toBeUndefined();
  });
});

describe.concurrent('a restore drill', () => {
  const counts = "SELECT count(*) FROM kept WHERE v = 'precious'";
  async function drilled(spec, checks) {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim(spec);
    await writeRow(await claim.secret());
    await tenant.aws.runBackups();
    await tenant.setClass({ restoreDrills: { every: '1s', checks } });
    await waitFor('the scratch database', () => databases(tenant).length === 2);
    await tenant.setClass({ restoreDrills: { every: '30d', checks } });
    return {
      tenant,
      claim,
      outcome: async () => (await claim.until('drilled', ({ status }) => status.lastDrill)).status.lastDrill,
    };
  }

  test.for(['postgres', 'mysql', 'redis'])(
    'of %s restores, checks, records its time, and leaves nothing',
    async (engine, { expect }) => {
      const { tenant, claim, outcome } = await drilled({ engine }, { postgres: counts, mysql: counts });

      const { passed, seconds, message } = await outcome();

      expect([passed, message]).toEqual([true, expect.stringMatching(engine === 'redis' ? /has 1 keys/ : /passed/)]);
      expect(seconds).toBeGreaterThan(0);
      expect([databases(tenant).length, claim.database(), claim.snapshots()]).toEqual([1, expect.anything(), []]);
      expect(await world.workers[0].metrics()).toContain(
        `chandler_database_drill_seconds_count{engine="${engine}",result="passed"}`,
      );
    },
  );

  test.for([
    ["SELECT count(*) FROM kept WHERE v = 'absent'", 'found nothing'],
    ['SELECT 1 FROM nowhere', 'does not exist'],
  ])('fails on %s, says so, and still removes its database', async ([postgres, why], { expect }) => {
    const { tenant, claim } = await drilled({}, { postgres });
    expect((await claim.has('JobsHealthy', 'False', 'DrillFailed')).message).toContain(why);
    expect(databases(tenant)).toHaveLength(1);
  });

  test('leaves no scratch database when its claim is deleted half-way', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    const release = tenant.aws.hold();
    await tenant.setClass({ restoreDrills: { every: '1s' } });
    await waitFor('the scratch database', () => databases(tenant).length === 2);

    await claim.delete();
    await waitFor('the lock to go', async () => !(await claim.record()).jobs.drill);
    release();
    await claim.gone();

    expect([databases(tenant), claim.snapshots().length]).toEqual([[], 1]);
  });
});
