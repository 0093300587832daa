import { readFile, writeFile } from 'node:fs/promises';
import { DatabaseClaim } from '@chandler/apis';
import { ADOPTION_TAG } from '@chandler/databases';
import { findCondition } from '@chandler/kube';
import { scratchFolder } from '@chandler/processes';
import { createConnection } from 'mysql2/promise';
import { describe, test } from 'vitest';
import { logsIn, readRow, run, writeRow } from './sql.ts';
import { REPO, useWorld } from './world.ts';

let world;
useWorld({ workers: 1, env: { CHANDLER_SWEEP_INTERVAL: '500ms' } }, (started) => (world = started));

const groupOf = (claim) => claim.database().DBParameterGroups[0];
const actions = (calls) => calls.map(({ Action }) => Action);
const query = (secret, sql) => run(secret, { sql });
const show = async (claim, name) => query(await claim.secret(), `SHOW ${name}`);

/** A maintenance window that begins so many hours from now. */
function windowIn(hours) {
  const moment = (offset) => {
    const [day, , , , time] = new Date(Date.now() + offset * 3_600_000).toUTCString().toLowerCase().split(/,? /);
    return `${day}:${time.slice(0, 5)}`;
  };
  return `${moment(hours)}-${moment(hours + 1)}`;
}

describe.concurrent('parameters', () => {
  test('a new MySQL database takes triggers and functions, and refuses plain text', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ engine: 'mysql' });
    const secret = await claim.secret();
    await query(secret, 'CREATE TABLE orders (total int)');
    await query(secret, 'CREATE FUNCTION twice(n int) RETURNS int RETURN n * 2');
    await query(secret, 'CREATE TRIGGER doubled BEFORE INSERT ON orders FOR EACH ROW SET NEW.total = twice(NEW.total)');

    // The application's login demands TLS by itself, so the master shows what the server does.
    const [{ host, port }, { username: user, password }] = [secret, (await claim.resource()).master];
    await expect(createConnection({ host, port: Number(port), user, password })).rejects.toThrow(/insecure transport/);
    expect(actions(tenant.writes())).toEqual(['CreateDBInstance']);
  });

  test('a change waits for the window, a shared group is repaired, and unused ones go', async ({ expect }) => {
    const engines = { postgres: { parameters: { timezone: 'UTC', track_activity_query_size: '2048' } } };
    const tenant = await world.tenant({ engines, maintenanceWindow: windowIn(30) });
    // The first attempt leaves the group made but empty.
    tenant.inject({ action: /CreateDBParameterGroup/, loseReply: true, times: 1 });
    const [claim, twin] = await Promise.all(['db', 'twin'].map((name) => tenant.readyClaim({}, { name })));
    const { DBParameterGroupName: shared } = groupOf(twin);
    expect([groupOf(claim), await show(claim, 'track_activity_query_size')]).toEqual([groupOf(twin), '2kB']);

    await claim.edit({ parameters: { work_mem: '8192' } });
    await claim.has('Synced', 'False', 'WaitingForMaintenanceWindow');
    expect([await show(claim, 'work_mem'), (await claim.status()).rebootPending]).toEqual(['4MB', true]);
    await tenant.setClass({ engines, maintenanceWindow: windowIn(-0.1) });
    await claim.settled();
    expect([await show(claim, 'work_mem'), await show(twin, 'work_mem')]).toEqual(['8MB', '4MB']);
    expect(tenant.writes().filter(({ Action }) => Action.startsWith('Reboot'))).toHaveLength(1);

    const byHand = [{ ParameterName: 'rds.force_ssl', ParameterValue: '0', ApplyMethod: 'immediate' }];
    await tenant.rds.modifyDBParameterGroup({ DBParameterGroupName: shared, Parameters: byHand });
    // The time zone equals the default, so it was never sent, and is no drift.
    await expect.poll(() => tenant.aws.parameterGroups()[shared].values).toEqual({ track_activity_query_size: '2048' });
    expect(actions(tenant.groupWrites()).filter((name) => name.startsWith('Modify'))).toHaveLength(2);

    await Promise.all([claim.remove(), twin.remove()]);
    await expect.poll(() => tenant.aws.parameterGroups()).toEqual({});
  });

  test('a value that AWS refuses is named, and leaves no group behind', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.claim({ engine: 'redis', parameters: { 'maxmemory-policy': 'lru' } });
    expect((await claim.stalled('AwsRejected')).message).toContain('lru is not an allowed value of maxmemory-policy');
    expect([tenant.aws.parameterGroups(), tenant.writes()]).toEqual([{}, []]);

    await claim.edit({ parameters: { 'maxmemory-policy': 'allkeys-lru' } });
    await claim.settled();
    const { values } = tenant.aws.parameterGroups()[claim.database().CacheParameterGroupName];
    expect(values).toEqual({ 'maxmemory-policy': 'allkeys-lru' });
  });
});

describe.concurrent("AWS's news", () => {
  test('events reach their own claim once, and pending maintenance its status', async ({ expect }) => {
    const tenant = await world.tenant();
    const [claim, cache] = await Promise.all([
      tenant.readyClaim(),
      tenant.readyClaim({ engine: 'redis' }, { name: 'cache' }),
    ]);
    tenant.aws.addEvent(claim.identifier, 'Finished DB Instance backup', ['backup']);
    tenant.aws.addEvent(claim.identifier, 'The free storage capacity is low', ['low storage']);
    tenant.aws.addEvent(cache.identifier, 'Failover from primary node 001 to replica node 002 completed');
    const due = { Action: 'system-update', CurrentApplyDate: new Date('2031-01-01T00:00:00Z') };
    tenant.aws.setPendingMaintenance(claim.identifier, [due]);

    expect((await cache.event('Failover')).message).toContain('replica node 002');
    await claim.event('LowStorage');
    await expect
      .poll(async () => (await claim.status()).pendingMaintenance)
      .toEqual([{ action: 'system-update', dueAt: '2031-01-01T00:00:00Z' }]);
    tenant.aws.setPendingMaintenance(claim.identifier, []);
    await claim.until('free of maintenance', ({ status }) => !status.pendingMaintenance);
    expect(await claim.events('LowStorage')).toMatchObject([{ count: 1 }]);
    expect([await claim.events('Failover'), await claim.events('AwsFailure')]).toEqual([[], []]);
  });

  test.for([
    ['postgres', { version: '17' }, { version: '16' }],
    ['redis', { storageGB: 2 }, {}],
  ])(
    'a change that AWS rolls back for %s stalls with its words, until an edit',
    async ([engine, change, first], { expect }) => {
      const tenant = await world.tenant();
      const claim = await tenant.readyClaim({ engine, applyImmediately: true, ...first });
      tenant.aws.failNextChange(claim.identifier, 'The change failed and was rolled back.');
      // ElastiCache shows a resize only to a later read, by which time the local cloud could have failed it.
      const release = engine === 'redis' ? tenant.aws.hold() : undefined;
      await claim.edit(change);
      if (release) await expect.poll(async () => (await claim.status()).pendingChanges).toBeDefined();
      release?.();
      expect((await claim.stalled('ChangeFailed')).message).toContain('failed and was rolled back');
      await tenant.sweeps(2);
      expect(actions(tenant.writes()).filter((name) => name.startsWith('Modify'))).toHaveLength(1);
      expect((await claim.status()).phase).toBe('Ready');

      await claim.edit({ rotation: { grace: '30m' } });
      await claim.settled();
    },
  );
});

describe.concurrent("a class's settings", () => {
  const MONITORING = 'arn:aws:iam::123456789012:role/monitoring';

  test('reach a new instance in one call, and an existing one', async ({ expect }) => {
    const first = {
      storage: { type: 'gp3', iops: 16_000, throughputMiB: 1000 },
      performanceInsights: { retentionDays: 31 },
      enhancedMonitoring: { intervalSeconds: 30, roleArn: MONITORING },
      engines: { postgres: { logExports: ['upgrade', 'postgresql'] } },
      autoMinorVersionUpgrade: false,
      extendedSupport: true,
      certificateAuthority: 'rds-ca-rsa4096-g1',
    };
    const tenant = await world.tenant(first);
    const claim = await tenant.readyClaim({ storageGB: 400, applyImmediately: true, tags: { CostCenter: '4711' } });
    expect(claim.database()).toMatchObject({
      ...{ StorageType: 'gp3', Iops: 16_000, StorageThroughput: 1000, PerformanceInsightsRetentionPeriod: 31 },
      ...{ MonitoringInterval: 30, MonitoringRoleArn: MONITORING, AutoMinorVersionUpgrade: false },
      EnabledCloudwatchLogsExports: ['postgresql', 'upgrade'],
      EngineLifecycleSupport: 'open-source-rds-extended-support',
      CACertificateIdentifier: 'rds-ca-rsa4096-g1',
    });
    expect([claim.tags().CostCenter, tenant.writes().length]).toEqual(['4711', 1]);

    await tenant.setClass({
      storage: { type: 'io2', iops: 20_000 },
      performanceInsights: { retentionDays: 0 },
      enhancedMonitoring: { intervalSeconds: 5, roleArn: MONITORING },
      engines: { postgres: { logExports: ['upgrade', 'iam-db-auth-error'] } },
      autoMinorVersionUpgrade: true,
      extendedSupport: false,
      certificateAuthority: 'rds-ca-ecc384-g1',
    });
    await expect.poll(claim.database).toMatchObject({
      ...{ StorageType: 'io2', Iops: 20_000, PerformanceInsightsEnabled: false },
      ...{ MonitoringInterval: 5, AutoMinorVersionUpgrade: true },
      EnabledCloudwatchLogsExports: ['upgrade', 'iam-db-auth-error'],
      EngineLifecycleSupport: 'open-source-rds-extended-support-disabled',
      CACertificateIdentifier: 'rds-ca-ecc384-g1',
    });
    await claim.settled();
    expect(tenant.writes().filter(({ error }) => error?.startsWith('InvalidParameter'))).toEqual([]);
  });

  test('express the example of the page on Terraform', async ({ expect }) => {
    const { cluster, cloud } = world;
    const [aws, second] = ['eu-west-1', 'eu-north-1'].map((region) => cloud.region({ region }));
    const network = {
      subnetGroups: ['chandler-production'],
      securityGroups: ['sg-0123456789abcdef0'],
      kmsKeys: ['alias/chandler-production'],
    };
    for (const region of [aws, second]) region.addNetwork(network);
    await using folder = await scratchFolder('example');
    await writeFile(
      `${folder.path}/example.yaml`,
      /```yaml\n(.*?)```/s.exec(await readFile(`${REPO}/docs/how-to/platform/from-terraform.md`, 'utf8'))[1],
    );
    await cluster.namespace('shop');
    await cluster.apply([`${folder.path}/example.yaml`]);

    const claim = () => cluster.kube.get(DatabaseClaim, { namespace: 'shop', name: 'orders' });
    await expect.poll(async () => findCondition(await claim(), 'Synced')).toMatchObject({ status: 'True' });
    const { parameterGroup, backupRegions } = (await claim()).status;
    expect(aws.instances()).toMatchObject([{ DBInstanceClass: 'db.m7g.large', Iops: 15_000, MonitoringInterval: 60 }]);
    expect([Object.keys(aws.parameterGroups()[parameterGroup].values).length, backupRegions]).toEqual([
      3,
      ['eu-north-1'],
    ]);
  });

  test.for([
    [{ storage: { type: 'io2' } }, 'io2 takes iops'],
    [{ storage: { type: 'gp3', throughputMiB: 3001 } }, 'a quarter of iops'],
    [{ performanceInsights: { retentionDays: 30 } }, 'a multiple of 31'],
    [{ enhancedMonitoring: { intervalSeconds: 60 } }, 'needs roleArn'],
    [{ engines: { mysql: { logExports: ['postgresql'] } } }, 'Unsupported value'],
    [{ engines: { mysql: { parameters: { wait_timeout: '60' }, parameterGroup: 'mine' } } }, 'not both'],
    [{ engines: { redis: { valkey: true, versions: ['7.1'] } } }, '7.2 or later'],
  ])('are refused at once if AWS must refuse them: %j', async ([spec, words], { expect }) => {
    await expect(world.tenant(spec)).rejects.toThrow(words);
  });

  test('copy the backups to a second region, where they restore while the first is down', async ({ expect }) => {
    const second = await world.tenant();
    second.aws.addNetwork({ kmsKeys: ['there'] });
    const tenant = await world.tenant({ backups: { replication: { region: second.region, kmsKey: 'there' } } });
    const claim = await tenant.readyClaim();
    expect((await claim.status()).backupRegions).toEqual([second.region]);
    await writeRow(await claim.secret());
    await tenant.aws.shipLogs();

    using outage = tenant.inject({ error: { code: 'ServiceUnavailable' } });
    const copy = await tenant.readyClaim({ className: second.name, restoreFrom: { claim: 'db' } }, { name: 'copy' });
    expect([await readRow(await copy.secret()), outage.hits > 0]).toEqual(['precious', true]);
    expect(second.aws.instances()).toMatchObject([{ KmsKeyId: expect.stringMatching(/key\/there$/) }]);

    outage.remove();
    await tenant.setClass({});
    await claim.until('no longer copied', ({ status }) => !status.backupRegions);
  });

  test('move redis to Valkey in place, after a snapshot and with a resize that waits', async ({ expect }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ engine: 'redis', version: '7', parameters: { timeout: '60' } });
    const secret = await claim.secret();
    await writeRow(secret);
    expect(claim.database()).toMatchObject({ Engine: 'redis', EngineVersion: '7.1.0' });

    await claim.edit({ storageGB: 2 });
    await tenant.setClass({ engines: { redis: { valkey: true, versions: ['8'] } } });
    await claim.until('waiting with both', ({ status }) => status.pendingChanges?.length === 2);
    await claim.edit({ applyImmediately: true });
    await claim.settled();
    expect(claim.database()).toMatchObject({ Engine: 'valkey', CacheNodeType: 'cache.t4g.medium' });
    expect(tenant.aws.parameterGroups()[claim.database().CacheParameterGroupName].family).toMatch(/^valkey/);
    expect([await claim.secret(), await readRow(secret), claim.snapshots().length]).toEqual([secret, 'precious', 1]);
    expect(tenant.writes().filter(({ error }) => error?.startsWith('InvalidParameter'))).toEqual([]);
  });
});

describe.concurrent('what AWS does that is easy to miss', () => {
  test("redis backups are switched back on, and a drill's copy has the database's key", async ({ expect }) => {
    const tenant = await world.tenant({ kmsKey: 'ours' });
    tenant.aws.addNetwork({ kmsKeys: ['ours'] });
    const claim = await tenant.readyClaim({ engine: 'redis' });
    tenant.aws.patch(claim.identifier, { SnapshotRetentionLimit: 0 });
    await expect.poll(claim.database).toMatchObject({ SnapshotRetentionLimit: 7, Status: 'available' });

    await tenant.aws.runBackups();
    await tenant.setClass({ restoreDrills: { every: '30d' } });
    await claim.age(30);
    await claim.until('drilled', ({ status }) => status.lastDrill);
    const keys = tenant.writes().flatMap((call) => (call.Action === 'CreateReplicationGroup' ? call.KmsKeyId : []));
    expect(keys).toEqual(['ours', claim.database().KmsKeyId]);
  });

  test('a password that Secrets Manager rotates is taken over only with consent', async ({ expect }) => {
    const tenant = await world.tenant();
    await tenant.rds.createDBInstance({
      ...{ DBInstanceIdentifier: 'legacy', Engine: 'postgres', DBInstanceClass: 'db.t4g.micro', AllocatedStorage: 20 },
      ...{ MasterUsername: 'app', MasterUserPassword: 'rotated-weekly' },
      Tags: [{ Key: ADOPTION_TAG, Value: `test/${tenant.namespace}/db` }],
    });
    tenant.aws.patch('legacy', { MasterUserSecret: { SecretStatus: 'active' } });
    const claim = await tenant.claim({ adopt: { identifier: 'legacy' } });
    expect((await claim.stalled('AdoptionRefused')).message).toContain('Secrets Manager');

    await claim.edit({ adopt: { identifier: 'legacy', resetPassword: true } });
    await claim.settled();
    expect([claim.database().MasterUserSecret, await logsIn(await claim.secret())]).toEqual([undefined, true]);
  });

  test('a restore keeps a version that is past standard support, and a delete outlasts lifted protection', async ({
    expect,
  }) => {
    const tenant = await world.tenant();
    const claim = await tenant.readyClaim({ version: '15', deletionProtection: true });
    tenant.aws.endStandardSupport('postgres15');
    const copy = await tenant.readyClaim({ restoreFrom: { claim: 'db' } }, { name: 'copy' });
    expect((await copy.status()).version).toMatch(/^15\./);

    await claim.delete();
    await claim.stalled('DeletionProtected');
    const release = tenant.aws.hold();
    await claim.edit({ deletionProtection: false });
    await expect
      .poll(() => tenant.writes().filter(({ Action, error }) => Action === 'DeleteDBInstance' && error).length)
      .toBeGreaterThan(2);
    release();
    await claim.gone();
  });
});
