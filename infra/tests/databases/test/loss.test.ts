import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { Namespace, Secret } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { describe, test } from 'vitest';
import { logsIn, readRow, writeRow } from './sql.ts';
import { useWorld } from './world.ts';

let world;
useWorld({}, (started) => (world = started));

const ADOPT = 'infra.platform.example.com/adopt';
const OF_MASTER = { secretLogin: 'master' };
const THEIR_PASSWORD = 'it%s:a#legacy?one';
const consentIn = ({ message }) => message.match(/start-empty=([\w-]+)/)[1];
const passwordChanges = (tenant) =>
  tenant.writes().filter((call) => call.Action.startsWith('Modify') && (call.MasterUserPassword ?? call.AuthToken));

async function theirInstance(tenant, DBInstanceIdentifier, more = {}) {
  const login = { MasterUsername: 'legacy', MasterUserPassword: THEIR_PASSWORD, DBName: 'shop' };
  const shape = { Engine: 'postgres', DBInstanceClass: 'db.r6g.4xlarge', AllocatedStorage: 50, MultiAZ: true };
  await tenant.rds.createDBInstance({ DBInstanceIdentifier, ...login, ...shape, BackupRetentionPeriod: 35, ...more });
  const find = () => tenant.aws.instances().find((it) => it.DBInstanceIdentifier === DBInstanceIdentifier);
  return waitFor('their instance', () => find().DBInstanceStatus === 'available' && find());
}

/** Loses both copies of the password at one moment, as far as the operator can tell. */
async function loseRecordAndSecret(claim) {
  await claim.annotate('platform.example.com/paused', 'true');
  await claim.has('Paused', 'True');
  await Promise.all([claim.loseRecord(), claim.deleteSecret()]);
  await claim.annotate('platform.example.com/paused', null);
}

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

describe.concurrent("someone else's database", () => {
  test.for(['fresh', 'stale'])(
    'of the same name is never changed or deleted, with a %s listing',
    async (listing, { expect }) => {
      const tenant = await world.tenant(null);
      const claim = await tenant.claim();
      if (listing === 'stale') tenant.aws.freezeListings();
      const theirs = await theirInstance(tenant, claim.identifier);
      await tenant.setClass({});

      await claim.stalled('DatabaseNotOurs');
      expect([await claim.secret(), (await claim.status()).arn]).toEqual([undefined, undefined]);
      await claim.remove();

      expect(claim.database()).toEqual({ ...theirs, LatestRestorableTime: expect.anything() });
      expect(tenant.writes().filter(({ error }) => !error)).toEqual([]);
    },
  );

  test('is adopted only with a tag that names the claim, and keeps its password and size', async ({ expect }) => {
    const tenant = await world.tenant();
    const { DBInstanceArn: ResourceName } = await theirInstance(tenant, 'legacy', {
      Tags: [{ Key: ADOPT, Value: 'test/another-team/db' }],
    });
    const metadata = { namespace: tenant.namespace, name: 'old' };
    await world.cluster.kube.create(Secret, {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata,
      data: { password: btoa(`${THEIR_PASSWORD}\n`) },
    });
    const claim = await tenant.claim({ adopt: { identifier: 'legacy', resetPassword: true, passwordSecret: 'old' } });

    const Value = `test/${tenant.namespace}/db`;
    expect((await claim.stalled('AdoptionRefused')).message).toContain(`${ADOPT}=${Value}`);
    expect(tenant.writes()).toEqual([]);
    await tenant.rds.addTagsToResource({ ResourceName, Tags: [{ Key: ADOPT, Value }] });

    await claim.settled();
    const secret = await claim.secret();
    expect(secret).toMatchObject({ username: 'legacy', password: THEIR_PASSWORD, database: 'shop' });
    expect(await logsIn(secret)).toBe(true);
    expect(tenant.writes()).toMatchObject([{ Action: 'AddTagsToResource' }]);
    await claim.remove();
    expect([claim.database(), claim.snapshots().length]).toEqual([undefined, 1]);
  });

  test('that is adopted gets a new password only with consent', async ({ expect }) => {
    const tenant = await world.tenant();
    await theirInstance(tenant, 'legacy', { Tags: [{ Key: ADOPT, Value: `test/${tenant.namespace}/db` }] });
    const claim = await tenant.claim({ adopt: { identifier: 'legacy' } });
    expect((await claim.stalled('AdoptionRefused')).message).toContain('resetPassword');
    expect(tenant.writes()).toEqual([]);

    await claim.edit({ adopt: { resetPassword: true } });

    await claim.has('Ready', 'True');
    expect(await logsIn(await claim.secret())).toBe(true);
    expect(passwordChanges(tenant)).toHaveLength(1);
  });

  test('can be a replication group', async ({ expect }) => {
    const tenant = await world.tenant();
    await tenant.elastiCache.createReplicationGroup({
      ReplicationGroupId: 'sessions',
      ReplicationGroupDescription: 'Sessions',
      Engine: 'redis',
      CacheNodeType: 'cache.m7g.large',
      CacheSubnetGroupName: 'default',
      TransitEncryptionEnabled: true,
      AuthToken: 'their-own-long-token',
      Tags: [{ Key: ADOPT, Value: `test/${tenant.namespace}/db` }],
    });

    const claim = await tenant.readyClaim({ engine: 'redis', adopt: { identifier: 'sessions', resetPassword: true } });

    expect(await logsIn(await claim.secret())).toBe(true);
    expect(claim.database().CacheNodeType).toBe('cache.m7g.large');
  });
});

describe.concurrent.for(['postgres', 'mysql', 'redis'])('the lost Vault record of a %s database', (engine) => {
  test.runIf(engine !== 'redis')(
    "leaves the application's login alone, and only the master is reset",
    async ({ expect }) => {
      const tenant = await world.tenant();
      const claim = await tenant.readyClaim({ engine });
      const secret = await claim.secret();
      const ready = await claim.condition('Ready');

      await claim.loseRecord();
      await claim.nudge();

      await claim.event('PasswordReset');
      await expect.poll(async () => (await claim.resource())?.master.phase).toBe('set');
      await claim.settled();
      expect([await claim.secret(), await logsIn(secret), await claim.condition('Ready')]).toEqual([
        secret,
        true,
        ready,
      ]);
      expect(passwordChanges(tenant)).toMatchObject([{ MasterUserPassword: await claim.masterPassword() }]);
    },
  );

  test('is rebuilt from a Secret that holds the master', async ({ expect }) => {
    const tenant = await world.tenant(OF_MASTER);
    const claim = await tenant.readyClaim({ engine });
    const [secret, record] = [await claim.secret(), await claim.record()];

    await claim.loseRecord();
    // The password must be tried at the endpoint that AWS reports, not this one.
    await claim.editSecret('port', '1');

    await claim.event('RecordRebuilt');
    const { primary } = record.resources;
    primary.life.served.at = expect.any(Number);
    expect(await claim.record()).toEqual({
      ...record,
      resources: { primary: { ...primary, origin: { kind: 'found' }, features: expect.anything() } },
    });
    await expect.poll(claim.secret).toEqual(secret);
    expect(tenant.writes()).toHaveLength(1);
  });

  test('with a Secret that does not log in, leads to one reset and an Event', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ engine });
    const before = await claim.secret();
    await writeRow(before);

    await claim.loseRecord();
    await claim.editSecret('password', 'not-the-password-at-all');

    expect(await claim.event('PasswordReset')).toMatchObject({ type: 'Warning' });
    await waitFor('a new Secret', async () => (await claim.secret()).uri !== before.uri);
    expect(await readRow(await claim.secret())).toBe('precious');
    await expect.poll(() => logsIn(before)).toBe(false);
    await claim.settled();
    const steps = passwordChanges(tenant).map((call) => call.AuthTokenUpdateStrategy ?? 'password');
    expect(steps).toEqual(engine === 'redis' ? ['ROTATE', 'SET'] : ['password']);
  });
});

describe.concurrent('a lost Vault record', () => {
  test('resets nothing while the database cannot be reached', async ({ expect }) => {
    const tenant = await world.tenant(OF_MASTER);
    const claim = await tenant.readyClaim();
    const { Endpoint } = claim.database();

    await claim.loseRecord();
    tenant.aws.patch(claim.identifier, { Endpoint: { ...Endpoint, Port: 1 } });
    expect((await claim.has('Reconciling', 'True')).message).toContain('cannot log in');
    expect(await claim.record()).toBeUndefined();
    tenant.aws.patch(claim.identifier, { Endpoint });

    await claim.event('RecordRebuilt');
    expect(passwordChanges(tenant)).toEqual([]);
  });

  test('that was only soft-deleted is rebuilt before its database is deleted', async ({ expect }) => {
    const claim = await (await world.tenant(OF_MASTER)).readyClaim();
    const { password } = await claim.secret();

    await world.vault.call('DELETE', `secret/data/${claim.vaultPath}`);
    await claim.remove();

    expect(await claim.resource()).toMatchObject({
      life: { phase: 'deleted', finalSnapshot: claim.snapshots()[0] },
      master: { password },
    });
  });

  test('and Secret do not set off a resize that is waiting', async ({ expect }) => {
    const tenant = await world.tenant();
    const sql = await tenant.readyClaim();
    const redis = await tenant.readyClaim({ engine: 'redis' }, { name: 'cache' });
    await Promise.all([sql.edit({ size: 'large' }), redis.edit({ storageGB: 2 })]);
    for (const claim of [sql, redis]) {
      await claim.has('Synced', 'False', 'WaitingForMaintenanceWindow');
      await loseRecordAndSecret(claim);
    }

    expect(await logsIn(await waitFor('the Secret', sql.secret))).toBe(true);
    await redis.stalled('ResetNeedsDowntime');
    expect([sql.database().DBInstanceClass, redis.database().CacheNodeType]).toEqual([
      'db.t4g.small',
      'cache.t4g.small',
    ]);

    tenant.aws.runMaintenance();
    expect(await logsIn(await waitFor('the Secret', redis.secret))).toBe(true);
  });
});
