import { expect, test } from 'vitest';
import { unlink } from '../src/adapters/memory/replicas.ts';
import { secretKeys } from '../src/features/secret-keys/feature.ts';
import { startInstallation } from './installation.ts';

async function withReplicas(spec = {}, classSpec = {}) {
  const it = startInstallation(classSpec);
  const claim = await it.withRow({ readReplicas: 2, ...spec });
  const replicas = () => claim.databases().filter(({ replication }) => replication);
  const keys = () => secretKeys(claim.object, claim.secret());
  const reader = () => ({ ...claim.secret(), host: keys()['reader-host'] });
  return { it, claim, replicas, keys, reader, first: replicas()[0]?.identifier };
}

test('the Secret leads to the replicas, and to the database itself until one serves', async () => {
  const { it, claim, replicas, keys, reader } = await withReplicas({ readReplicas: 0 });
  const { secretRevision } = claim.status();
  it.awsStandsStill = true;
  await claim.edit({ readReplicas: 2 });
  expect([claim.isReady(), claim.reason(), reader().host]).toEqual([true, 'WaitingForReplicas', keys().host]);
  expect(claim.status().secretRevision).toBe(secretRevision);

  it.awsStandsStill = false;
  await it.settle();
  expect(keys()['reader-hosts']).toBe(
    replicas()
      .map(({ endpoint }) => `${endpoint.host}:0`)
      .join(),
  );
  expect(keys()['reader-uri']).toContain(`@${replicas()[0].endpoint.host}:`);
  expect([claim.reason(), await claim.logsIn(reader()), claim.contents(reader()).rows]).toEqual([
    'Provisioned',
    true,
    ['precious'],
  ]);
  expect(claim.status().readReplicas).toEqual(replicas().map(({ identifier }) => ({ identifier, state: 'Serving' })));
  expect(claim.status().secretRevision).not.toBe(secretRevision);
});

test('a replica leaves the Secret ten minutes before it is deleted, and a revert keeps it', async () => {
  const { it, claim, replicas, keys } = await withReplicas();
  const before = replicas();
  await claim.edit({ readReplicas: 1 });
  expect([keys()['reader-hosts'].split(',').length, replicas()]).toEqual([1, before]);
  expect(claim.status().otherDatabases).toEqual([
    { identifier: before[1].identifier, deleteAt: '2030-01-01T00:10:00Z' },
  ]);
  await claim.edit({ readReplicas: 2 });
  await it.wait('1h');
  expect(replicas()).toEqual(before);

  await claim.edit({ readReplicas: undefined });
  await it.wait('10m');
  expect([claim.databases().length, keys()['reader-host'], claim.status().readerEndpoint]).toEqual([
    1,
    undefined,
    undefined,
  ]);
  expect(await claim.provider().snapshots.list()).toEqual([]);
});

test.for([
  ['mysql', '8.0', '8.4', 'first'],
  ['postgres', '17.2', '17.4', 'first'],
  ['postgres', '16', '17', 'along'],
])('%s %s to %s upgrades the replicas %s', async ([engine, from, to, order]) => {
  const { claim, replicas } = await withReplicas({ engine, version: from });
  await claim.edit({ version: to });
  const waiting = [claim.database(), ...replicas()].map(({ pending }) => pending.version !== undefined);
  expect(waiting).toEqual([order === 'along', true, true]);

  await claim.edit({ applyImmediately: true });
  expect(claim.reason()).toBe('Provisioned');
  for (const { settings } of claim.databases()) expect(settings.version).toContain(to);
});

test('a reverted upgrade is called off on the replicas too', async () => {
  const { claim } = await withReplicas({ engine: 'mysql', version: '8.0' });
  await claim.edit({ version: '8.4' });
  await claim.edit({ version: '8.0' });
  expect(claim.databases().map(({ pending }) => pending)).toEqual([{}, {}, {}]);
});

test('replicas grow before their source, and follow its size, network and tags', async () => {
  const { it, claim, replicas, first } = await withReplicas();
  claim.provider().change(first, { status: 'backing-up' });
  await claim.edit({ storageGB: 50 });
  expect([claim.reason(), claim.status().storageGB]).toEqual(['WaitingForReplicas', 20]);

  claim.provider().change(first, { status: 'available' });
  it.setClass({ securityGroups: ['sg-new'], tags: { team: 'a' } });
  await claim.edit({ size: 'large', applyImmediately: true });
  const level = {
    settings: { storageGB: 50, instanceClass: 'db.r6g.xlarge', securityGroups: ['sg-new'] },
    tags: { team: 'a' },
  };
  expect([claim.database(), ...replicas()]).toMatchObject([level, level, level]);
});

test.for([
  ['is failed', () => ({ status: 'failed' })],
  ['has stopped following', (claim) => ({ replication: { source: claim.database().identifier, fault: 'error' } })],
  ['has been promoted', () => ({ replication: undefined })],
])('a replica that %s leaves the Secret, and the claim stays Ready and grows', async ([words, trouble]) => {
  const { it, claim, keys, first } = await withReplicas();
  const { host } = claim.provider().change(first, trouble(claim)).endpoint;
  await claim.edit({ storageGB: 50 });
  expect([claim.isReady(), claim.reason(), claim.status().storageGB]).toEqual([true, 'ReplicaUnhealthy', 50]);
  expect(claim.condition('Stalled').message).toContain(`${first} ${words}`);
  expect(keys()['reader-hosts']).not.toContain(host);

  claim.provider().remove(first, {});
  await it.settle();
  expect([claim.reason(), keys()['reader-hosts'].split(',').length]).toEqual(['Provisioned', 2]);
});

test('a promoted replica is deleted only with a final snapshot', async () => {
  const { claim, replicas, first } = await withReplicas({ readReplicas: 1 });
  unlink(claim.provider(), replicas()[0]);
  await claim.remove();
  expect([claim.databases(), (await claim.provider().snapshots.of(first)).length]).toEqual([[], 1]);
});

test('the replicas of a database that has vanished are left alone', async () => {
  const { it, claim } = await withReplicas();
  claim.vanish();
  await it.wait('30d');
  expect([claim.reason(), claim.databases().length]).toEqual(['DatabaseMissing', 2]);
});

test.for([false, true])('replicas are deleted before their source (the record is lost: %s)', async (lost) => {
  const { it, claim } = await withReplicas();
  if (lost) await claim.store(undefined);
  it.invariant = () => expect(claim.databases().filter(({ replication }) => !replication).length).toBeLessThan(2);
  await claim.remove();
  expect([claim.exists(), claim.databases(), (await claim.provider().snapshots.list()).length]).toEqual([false, [], 1]);
});

test("someone else's replica holds up the deletion of its source", async () => {
  const { it, claim } = await withReplicas({ readReplicas: 0 });
  const { identifier: replicaOf } = claim.database();
  await claim.provider().create({ identifier: 'reports', engine: 'postgres', settings: {}, tags: {}, replicaOf }, '');
  await claim.remove();
  expect([claim.reason(), claim.databases().length]).toEqual(['ReplicasRemain', 2]);
  claim.provider().remove('reports', {});
  await it.settle();
  expect(claim.exists()).toBe(false);
});

test('a protected claim keeps its replicas, and one that waits for deletion gets them again', async () => {
  const { claim, replicas } = await withReplicas({ environment: 'production', deletionProtection: true });
  const before = replicas();
  await claim.remove();
  expect(replicas()).toEqual(before);
  await claim.edit({ deletionProtection: false });
  expect([claim.exists(), claim.databases().length]).toEqual([false, 1]);
  expect([(await claim.reapply()).reason(), replicas().length]).toEqual(['Provisioned', 2]);
});

test('a protected claim that is deleted keeps a replica that AWS is still making', async () => {
  const { it, claim, replicas } = await withReplicas({ readReplicas: 0, deletionProtection: true });
  it.awsStandsStill = true;
  await claim.edit({ readReplicas: 1 });
  await claim.remove();
  it.awsStandsStill = false;
  await it.settle();
  expect([replicas().length, it.awsWrites().includes('delete')]).toEqual([1, false]);
});

test('a rename and a lost record keep the same replicas', async () => {
  const { it, claim, replicas } = await withReplicas();
  const before = replicas();
  const renamed = await it.claim({ readReplicas: 2, movedFrom: { name: 'db' } }, { name: 'new' });
  await claim.remove();
  await renamed.store(undefined);
  await it.wait('1h');
  expect([renamed.reason(), replicas()]).toEqual(['Provisioned', before]);
});

test('after a rollback the replicas follow the copy', async () => {
  const { it, claim, replicas, reader } = await withReplicas({ readReplicas: 1 });
  claim.takeSnapshot('good');
  claim.contents().rows.push('spoilt');
  it.invariant = () => expect(claim.contents(reader()).rows).toEqual(claim.contents().rows);
  await claim.edit({ rollback: { snapshot: 'good', switch: true } });
  await it.wait('10m');
  expect(replicas()).toMatchObject([{ replication: { source: claim.status().location.identifier } }]);
  expect(claim.contents(reader()).rows).toEqual(['precious']);
});

test('a leak ends the sessions on the replicas too', async () => {
  const { claim, reader } = await withReplicas();
  claim.contents(reader()).sessions.push(claim.secret().username);
  await claim.annotate('leaked', 'now');
  expect([claim.contents(reader()).sessions, await claim.logsIn(reader())]).toEqual([[], true]);
});

test('each replica counts against the quota, and the class limits their number', async () => {
  const { it, claim, replicas } = await withReplicas({}, { quota: { storageGB: 70 }, maxReadReplicas: 3 });
  expect((await it.claim({}, { name: 'other' })).reason()).toBe('QuotaExceeded');
  for (const [spec, reason] of [
    [{ readReplicas: 3 }, 'QuotaExceeded'],
    [{ readReplicas: 4 }, 'LaxerThanClass'],
    [{ readReplicas: 2, storageGB: 25 }, 'QuotaExceeded'],
  ]) {
    await claim.edit(spec);
    expect([claim.reason(), claim.isReady(), replicas().length, claim.status().storageGB]).toEqual([
      reason,
      true,
      2,
      20,
    ]);
  }
});

test('a replica that reboots stays in the Secret', async () => {
  const { it, claim, first } = await withReplicas();
  const secret = claim.secret();
  claim
    .provider()
    .change(first, { status: 'rebooting', replication: { source: claim.database().identifier, fault: 'stopped' } });
  await it.settle();
  expect([claim.reason(), claim.secret()]).toEqual(['Provisioned', secret]);
});
