import { waitFor } from '@chandler/processes';
import { describe, test } from 'vitest';
import { logsIn, readRow, writeRow } from './sql.ts';
import { useWorld } from './world.ts';

let world;
useWorld({}, (started) => (world = started));

const OF_MASTER = { secretLogin: 'master' };

/** Loses both copies of the password at one moment, as far as the operator can tell. */
async function loseRecordAndSecret(claim) {
  await claim.annotate('platform.example.com/paused', 'true');
  await claim.has('Paused', 'True');
  await Promise.all([claim.loseRecord(), claim.deleteSecret()]);
  await claim.annotate('platform.example.com/paused', null);
}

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
      expect(tenant.passwordChanges()).toMatchObject([{ MasterUserPassword: await claim.masterPassword() }]);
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
    const steps = tenant.passwordChanges().map((call) => call.AuthTokenUpdateStrategy ?? 'password');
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
    expect(tenant.passwordChanges()).toEqual([]);
  });

  test("frees none of its namespace's quota, and is rebuilt once that has been counted", async ({ expect }) => {
    const tenant = await world.tenant({ quota: { storageGB: 50 } });
    const claim = await tenant.readyClaim({ storageGB: 30 });
    await tenant.sweeps(1);
    await claim.loseRecord();

    const rival = await tenant.claim({ storageGB: 40 }, { name: 'rival' });

    expect((await rival.stalled('QuotaExceeded')).message).toContain('has 20 GB left');
    await claim.event('RecordRebuilt');
    expect(rival.database()).toBeUndefined();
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
