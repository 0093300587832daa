import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { describe, test } from 'vitest';
import { REPO, useWorld } from './world.ts';

let world;
useWorld({ cloud: { engines: false } }, (started) => (world = started));

describe.concurrent('a class', () => {
  test('that does not exist makes nothing, until it does', async ({ expect }) => {
    const tenant = await world.tenant(null);
    const claim = await tenant.claim();

    expect((await claim.stalled('ClassNotFound')).message).toContain(tenant.name);
    expect([tenant.calls(), await claim.record()]).toEqual([[], undefined]);

    await tenant.setClass({});
    await claim.settled();
  });

  test('places and shapes its databases, in another account', async ({ expect }) => {
    const account = '222233334444';
    const tenant = await world.tenant(
      {
        roleArn: `arn:aws:iam::${account}:role/chandler`,
        subnetGroup: 'private',
        securityGroups: ['sg-2', 'sg-1'],
        kmsKey: 'alias/databases',
        instanceClasses: { large: 'db.r7g.large' },
        defaultSize: 'large',
        engines: { postgres: { versions: ['16', '17'], parameterGroup: 'tuned' } },
        multiAZ: true,
        backups: { retentionDays: 21, window: '01:00-02:00' },
        maintenanceWindow: 'sun:04:00-sun:05:00',
        storageAutoscaling: { maxGB: 300 },
        tags: { 'cost centre': 'R+D = 7' },
      },
      { account },
    );
    tenant.aws.addNetwork({
      subnetGroups: ['private'],
      securityGroups: ['sg-1', 'sg-2'],
      parameterGroups: ['tuned'],
      kmsKeys: ['alias/databases'],
    });

    const [sql, redis] = await Promise.all([
      tenant.readyClaim(),
      tenant.readyClaim({ engine: 'redis' }, { name: 'cache' }),
    ]);

    const shared = {
      KmsKeyId: expect.stringContaining('databases'),
      PreferredMaintenanceWindow: 'sun:04:00-sun:05:00',
    };
    expect(sql.database()).toMatchObject({
      ...shared,
      DBInstanceArn: expect.stringContaining(`:${tenant.region}:${account}:`),
      DBSubnetGroup: { DBSubnetGroupName: 'private' },
      VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-1' }, { VpcSecurityGroupId: 'sg-2' }],
      DBParameterGroups: [{ DBParameterGroupName: 'tuned' }],
      DBInstanceClass: 'db.r7g.large',
      EngineVersion: '16.8',
      MultiAZ: true,
      BackupRetentionPeriod: 21,
      PreferredBackupWindow: '01:00-02:00',
      MaxAllocatedStorage: 300,
    });
    expect(redis.database()).toMatchObject({
      ...shared,
      CacheSubnetGroupName: 'private',
      SecurityGroupIds: ['sg-1', 'sg-2'],
    });
    expect([sql.tags()['cost centre'], redis.tags()['cost centre']]).toEqual(['R+D = 7', 'R+D = 7']);
    expect(tenant.writes()).toHaveLength(2);
  });

  test.for([
    [{ namespaces: ['other', 'shop-*'] }, {}, 'NamespaceNotAllowed', 'may not use', { namespaces: ['team-*'] }],
    [
      { engines: { postgres: { versions: ['1', '17'] } } },
      { version: '16.4' },
      'VersionNotAllowed',
      'choose from 1, 17',
      {},
    ],
    [{ quota: { storageGB: 200 } }, { storageGB: 500 }, 'QuotaExceeded', '200 GB left', { quota: { storageGB: 500 } }],
    [{ quota: { claims: 0 } }, {}, 'QuotaExceeded', '1 too many', { quota: { claims: 1 } }],
  ])('with %j refuses %j, until it fits', async ([policy, spec, reason, says, wider], { expect }) => {
    const tenant = await world.tenant(policy);
    const claim = await tenant.claim(spec);

    expect((await claim.stalled(reason)).message).toContain(says);
    expect([tenant.writes(), await claim.record()]).toEqual([[], undefined]);

    await tenant.setClass(wider);
    await claim.settled();
  });

  test('that AWS refuses gives Failed, and recovers when the class is corrected', async ({ expect }) => {
    const tenant = await world.tenant({ subnetGroup: 'typo' });
    const claim = await tenant.claim();
    expect((await claim.stalled('AwsRefused')).message).toContain('DBSubnetGroupNotFound');
    expect(await claim.status()).toMatchObject({ phase: 'Failed' });

    await tenant.setClass({});
    await claim.settled();
  });

  test('cannot set the ownership tags', async ({ expect }) => {
    await expect(world.tenant({ tags: { 'infra.platform.example.com/adopt': 'me' } })).rejects.toThrow(
      "operator's own",
    );
  });

  test('that moves to another region and network leaves its databases where they are', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    const { DbiResourceId } = claim.database();

    await tenant.setClass({
      region: 'eu-away-1',
      subnetGroup: 'there',
      securityGroups: ['sg-there'],
      backups: { retentionDays: 3 },
    });

    await expect.poll(claim.database).toMatchObject({ DbiResourceId, BackupRetentionPeriod: 3 });
    await claim.settled();
    expect(world.cloud.calls.filter(({ region }) => region === 'eu-away-1')).toEqual([]);
    await claim.remove();
    expect([claim.database(), claim.snapshots().length]).toEqual([undefined, 1]);
  });

  test('that is removed changes no database, and blocks no deletion', async ({ expect }) => {
    const tenant = await world.tenant({ defaultSize: 'large', multiAZ: true, tags: { team: 'a' } });
    const claim = await tenant.readyClaim();

    await tenant.deleteClass();
    await claim.edit({ storageGB: 500 });
    await claim.stalled('ClassNotFound');
    expect(await claim.status()).toMatchObject({ phase: 'Ready' });
    expect(tenant.writes()).toHaveLength(1);

    await claim.remove();
    expect([claim.database(), claim.snapshots().length]).toEqual([undefined, 1]);
  });
});

describe.concurrent('a quota', () => {
  test('is not passed by claims applied together, and freed room goes to a waiting one', async ({ expect }) => {
    const tenant = await world.tenant({ quota: { claims: 5, storageGB: 100 } });
    const claims = await Promise.all([...'abcdefgh'].map((name) => tenant.claim({ storageGB: 30 }, { name })));
    const phases = async () => (await Promise.all(claims.map((claim) => claim.status()))).map(({ phase }) => phase);
    await expect
      .poll(async () => (await phases()).sort())
      .toEqual([...Array(5).fill('Failed'), ...Array(3).fill('Ready')]);
    expect(tenant.writes()).toHaveLength(3);

    await claims.splice((await phases()).indexOf('Ready'), 1)[0].remove();

    await expect
      .poll(async () => (await phases()).sort())
      .toEqual([...Array(4).fill('Failed'), ...Array(3).fill('Ready')]);
    expect(tenant.aws.instances()).toHaveLength(3);
  });

  test('that shrinks leaves a database working, and stops only its growth', async ({ expect }) => {
    const tenant = await world.tenant({ quota: { storageGB: 100 } });
    const claim = await tenant.readyClaim({ storageGB: 50 });

    await tenant.setClass({ quota: { claims: 0, storageGB: 10 }, backups: { retentionDays: 3 } });
    await expect.poll(claim.database).toMatchObject({ BackupRetentionPeriod: 3 });
    await claim.settled();

    await claim.edit({ storageGB: 80 });
    await claim.stalled('QuotaExceeded');
    expect(await claim.status()).toMatchObject({ phase: 'Ready', storageGB: 50 });

    await tenant.setClass({ quota: { claims: 0, storageGB: 80 } });
    expect((await claim.settled()).status.storageGB).toBe(80);
  });

  test('counts a disk that cannot shrink, and a retained database', async ({ expect }) => {
    const tenant = await world.tenant({ quota: { storageGB: 100 } });
    const first = await tenant.readyClaim(
      { storageGB: 90 },
      { annotations: { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain' } },
    );
    await first.edit({ storageGB: 20 });
    await first.settled();
    await first.remove();

    const second = await tenant.claim({}, { name: 'second' });

    expect((await second.stalled('QuotaExceeded')).message).toContain('has 10 GB left');
  });
});

describe.concurrent('Retain', () => {
  test('from a class still holds once that class is gone, and a later claim gets the database back', async ({
    expect,
  }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    const secret = await claim.secret();
    await tenant.setClass({ deletionPolicy: 'Retain' });
    await expect.poll(claim.record).toMatchObject({ deletionPolicy: 'Retain' });

    await tenant.deleteClass();
    await claim.stalled('ClassNotFound');
    await claim.remove();
    expect(await claim.phase()).toBe('retained');

    await tenant.setClass({});
    await claim.reapply();
    await claim.settled();
    expect(await claim.secret()).toEqual(secret);
    expect(tenant.writes()).toHaveLength(1);
  });

  test('leaves a database that a metric names, until a claim has it again', async ({ expect }) => {
    const tenant = await world.tenant({ deletionPolicy: 'Retain' });
    const [claim] = await Promise.all([tenant.readyClaim(), tenant.readyClaim({}, { name: 'stays' })]);
    const unclaimed = async () =>
      (await world.operator.metrics()).match(new RegExp(`^chandler_database_unclaimed.*:${tenant.region}:.*`, 'gm'));
    await claim.remove();
    await expect.poll(unclaimed).toEqual([expect.stringContaining(`:${claim.identifier}"} 1`)]);

    await claim.reapply();
    await expect.poll(unclaimed).toBeNull();
  });

  test('by annotation frees a protected claim that is terminating, even while AWS is down', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ deletionProtection: true });
    await claim.delete();
    await claim.stalled('DeletionProtected');
    tenant.inject({ error: { code: 'InternalFailure' } });

    await claim.annotate(CLAIM_ANNOTATIONS.deletionPolicy, 'Retain');
    await claim.gone();

    expect(claim.database()).toMatchObject({ DBInstanceStatus: 'available', DeletionProtection: true });
    expect(await claim.phase()).toBe('retained');
  });

  test.for([
    [CLAIM_ANNOTATIONS.deletionPolicy, 'retain'],
    ['infra.platform.example.com/deletionPolicy', 'Retain'],
  ])('misspelt as %s=%s deletes nothing', async ([key, value], { expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim();
    await claim.annotate(key, value);

    await claim.delete();

    await claim.until('terminating', ({ status }) => status.phase === 'Deleting');
    expect((await claim.stalled('InvalidAnnotation')).message).toContain(key);
    expect(tenant.writes()).toHaveLength(1);
  });

  test('does not hand a database to a different kind of claim, nor let that delete it', async ({ expect }) => {
    const tenant = await world.tenant();
    const annotations = { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain' };
    await (await tenant.readyClaim({ environment: 'production' }, { annotations })).remove();

    const other = await tenant.claim({ engine: 'mysql' });
    expect((await other.stalled('DatabaseMismatch')).message).toContain('engine postgres and environment production');
    expect(await other.secret()).toBeUndefined();
    await other.remove();

    expect(tenant.writes()).toHaveLength(1);
    expect(await other.phase()).toBe('retained');
  });
});

test('the admission policy refuses to delete a protected claim, and says how to go on', async ({ expect }) => {
  const tenant = await world.tenant();
  const spec = { deletionProtection: true };
  const [lifted, retained] = await Promise.all(['lifted', 'retained'].map((name) => tenant.readyClaim(spec, { name })));
  await world.cluster.apply([`${REPO}/deploy/policies`]);
  const dryRun = () =>
    world.cluster.kubectl('delete', 'dbclaim', 'lifted', '-n', tenant.namespace, '--dry-run=server').catch(String);
  await expect.poll(dryRun).toMatch(/set spec.deletionProtection to false.+deletion-policy=Retain/);

  await expect(lifted.delete()).rejects.toMatchObject({ code: 403 });
  await lifted.edit({ deletionProtection: false });
  await retained.annotate(CLAIM_ANNOTATIONS.deletionPolicy, 'Retain');
  await Promise.all([lifted.remove(), retained.remove()]);

  expect(tenant.aws.instances()).toMatchObject([{ DBInstanceIdentifier: retained.identifier }]);
});

test('metrics follow a claim through its life, and its series end with it', async ({ expect }) => {
  const tenant = await world.tenant({ quota: { storageGB: 100 } });
  const series = async (text) => (await world.operator.metrics()).split('\n').filter((line) => line.includes(text));
  const own = () => series(`claim_namespace="${tenant.namespace}"`);
  const labels = `claim_namespace="${tenant.namespace}"`;
  const claim = await tenant.readyClaim({ storageGB: 30, deletionProtection: true });
  tenant.aws.patch(claim.identifier, { PubliclyAccessible: true });
  await claim.event('DriftCorrected');
  await world.cluster.kubectl('delete', '--filename', `${REPO}/deploy/policies`, '--ignore-not-found');
  await expect.poll(() => claim.delete().then(() => 'deleted', String)).toBe('deleted');

  const drift = `chandler_database_drift_corrected_total{${labels},engine="postgres"} 1`;
  await expect
    .poll(async () => (await own()).filter((line) => !line.includes(',claim=')))
    .toEqual([
      drift,
      `chandler_database_claims{${labels},engine="postgres",phase="Deleting"} 1`,
      `chandler_database_claims_stalled{${labels},reason="DeletionProtected"} 1`,
      `chandler_database_deletions_blocked{${labels},reason="DeletionProtected"} 1`,
      `chandler_database_quota_used{class="${tenant.name}",${labels},resource="claims"} 1`,
      `chandler_database_quota_used{class="${tenant.name}",${labels},resource="storageGB"} 30`,
    ]);
  expect(await own()).toContain(`chandler_database_up{${labels},claim="db"} 1`);
  const aws = `account="own",region="${tenant.region}"`;
  await expect
    .poll(() => series(aws))
    .toEqual(
      expect.arrayContaining([
        `chandler_aws_calls_total{aws_service="rds",action="CreateDBInstance",${aws},result="ok"} 1`,
        `chandler_aws_snapshot_quota{${aws}} 100`,
        expect.stringContaining('chandler_aws_inventory_age_seconds'),
      ]),
    );

  await claim.edit({ deletionProtection: false });
  await expect.poll(own).toEqual([drift]);
});
