import { Secret } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { describe, test } from 'vitest';
import { logsIn } from './sql.ts';
import { useWorld } from './world.ts';

let world;
useWorld({}, (started) => (world = started));

const ADOPT = 'infra.platform.example.com/adopt';
const THEIR_PASSWORD = 'it%s:a#legacy?one';

async function theirInstance(tenant, DBInstanceIdentifier, more = {}) {
  const login = { MasterUsername: 'legacy', MasterUserPassword: THEIR_PASSWORD, DBName: 'shop' };
  const shape = { Engine: 'postgres', DBInstanceClass: 'db.r6g.4xlarge', AllocatedStorage: 50, MultiAZ: true };
  await tenant.rds.createDBInstance({ DBInstanceIdentifier, ...login, ...shape, BackupRetentionPeriod: 35, ...more });
  const find = () => tenant.aws.instances().find((it) => it.DBInstanceIdentifier === DBInstanceIdentifier);
  return waitFor('their instance', () => find().DBInstanceStatus === 'available' && find());
}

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
    expect(tenant.passwordChanges()).toHaveLength(1);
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
