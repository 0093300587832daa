import { describe, expect, test } from 'vitest';
import { ENGINES, HERE, startInstallation, THERE } from './installation.ts';

const drilling = { restoreDrills: { every: '1d' } };

/** A claim whose drill has a scratch database that does not come up. */
async function inDrill(it, spec) {
  const claim = await it.withRow(spec);
  claim.takeSnapshot('nightly');
  it.awsStandsStill = true;
  await it.wait('1d');
  expect(claim.databases().map(({ status }) => status)).toEqual(['available', 'creating']);
  it.world.cloud.held.length = 0;
  it.awsStandsStill = false;
  return claim;
}

describe.for(ENGINES)('the end of a %s credential never waits', (engine) => {
  test('for a drill or a snapshot', async () => {
    const it = startInstallation(drilling);
    const claim = await inDrill(it, { engine, rotation: { grace: '1s' } });
    it.stoppedLocks = ['snapshots'];
    claim.requestSnapshot('stuck');
    const before = claim.secret();

    await claim.rotate();
    await it.wait('1s');

    expect([await claim.logsIn(before), await claim.logsIn()]).toEqual([false, true]);
    expect(claim.status().operation).toBe('snapshot stuck, drill');
  });

  test('on a protected claim that is terminating', async () => {
    const it = startInstallation();
    const claim = await it.withRow({ engine, deletionProtection: true, rotation: { grace: '1s' } });
    const before = claim.secret();
    await claim.remove();

    await claim.rotate();
    await it.wait('1s');

    expect([claim.reason(), await claim.logsIn(before), await claim.logsIn()]).toEqual([
      'DeletionProtected',
      false,
      true,
    ]);
  });
});

test('the end of a SQL credential does not wait for a backup', async () => {
  const it = startInstallation();
  const claim = await it.withRow();
  const before = claim.secret();
  await claim.rotate();
  claim.changeInAws({ status: 'backing-up' });
  await it.wait('1h');
  expect(await claim.logsIn(before)).toBe(false);
});

describe('a drill', () => {
  test('goes on when the database is stopped, and no rotation starts', async () => {
    const it = startInstallation(drilling);
    const claim = await inDrill(it);
    claim.changeInAws({ status: 'stopped' });
    await claim.rotate();
    expect(claim.status().operation).toBe('drill');
    expect(claim.condition('JobsHealthy').message).toBe('rotate is waiting: the database is stopped');
  });

  test('gives up after 12 hours and removes its database, even with no worker', async () => {
    const it = startInstallation(drilling);
    const claim = await inDrill(it);
    it.stoppedLocks = ['drill'];
    await it.wait('13h');
    expect(claim.databases()).toHaveLength(1);

    it.stoppedLocks = [];
    await it.settle();
    expect(claim.status().lastDrill).toMatchObject({ passed: false, message: 'the restore took over 12 hours' });
  });

  test('whose restore is empty fails, unless the database is empty too', async () => {
    const it = startInstallation(drilling);
    const claim = await it.claim({ engine: 'redis' });
    claim.takeSnapshot('nightly');
    await it.wait('1d');
    expect(claim.status().lastDrill.passed).toBe(true);

    claim.contents().rows.push('precious');
    await it.wait('1d');
    expect(claim.condition('JobsHealthy')).toMatchObject({
      reason: 'DrillFailed',
      message: expect.stringContaining('no keys'),
    });
  });

  test('that AWS refuses fails, and does not stall its claim', async () => {
    const it = startInstallation(drilling);
    const claim = await it.withRow();
    claim.provider().snapshots.continuous.clear();
    await it.wait('1d');
    expect([claim.reason(), claim.condition('JobsHealthy').reason]).toEqual(['Provisioned', 'DrillFailed']);
    expect(Object.keys((await claim.record()).resources)).toEqual(['primary']);
  });

  test("never touches someone else's database of its scratch name", async () => {
    const it = startInstallation(drilling);
    const claim = await inDrill(it);
    const { identifier } = claim.databases()[1];
    claim.provider().change(identifier, { tags: {}, status: 'available' });
    await claim.remove();
    expect([claim.exists(), claim.databases().map((each) => each.identifier)]).toEqual([false, [identifier]]);
  });

  test('is removed by the cluster that takes its claim over, and not by the guest', async () => {
    const it = startInstallation(drilling);
    const old = await inDrill(it);
    const second = startInstallation({}, { cluster: THERE, beside: it });
    const fresh = await second.claim();
    expect(old.databases()).toHaveLength(2);

    await fresh.annotate('holder', THERE);
    expect([old.databases().length, await old.snapshots()]).toEqual([1, ['nightly']]);
  });
});

describe('a quota', () => {
  test('counts what another cluster has grown', async () => {
    const it = startInstallation({ quota: { storageGB: 1000 } });
    const second = startInstallation({ quota: { storageGB: 1000 } }, { cluster: THERE, beside: it });
    const theirs = await second.claim({}, { name: 'theirs' });
    await it.claim({}, { name: 'first' });

    await theirs.edit({ storageGB: 900 });

    expect((await it.claim({ storageGB: 200 })).condition('Stalled').message).toContain('has 80 GB left');
  });

  test('with one damaged record stalls only that claim', async () => {
    const it = startInstallation({ quota: { storageGB: 100 } });
    const damaged = await it.claim({}, { name: 'damaged' });
    await damaged.store({ ...(await damaged.stored()), resources: 7 });
    it.restart();

    const claim = await it.claim();
    await claim.edit({ storageGB: 30 });

    expect([claim.status().storageGB, damaged.reason(), damaged.isReady()]).toEqual([30, 'RecordDamaged', true]);
  });
});

describe('history keeps its location', () => {
  async function movedAfterDeletion(classSpec) {
    const it = startInstallation(classSpec);
    const first = await it.withRow();
    await first.remove();
    it.setClass({ ...classSpec, region: 'eu-north-1' });
    return { it, first, second: await it.claim() };
  }

  test('for a restore', async () => {
    const { it, first } = await movedAfterDeletion();
    it.setClass({}, 'home');
    const [{ finalSnapshot: name }] = (await first.record()).history;
    const copy = await it.claim({ className: 'home', restoreFrom: { awsSnapshot: name } }, { name: 'copy' });
    expect(copy.contents().rows).toEqual(['precious']);
  });

  test('for pruning', async () => {
    const { it, first, second } = await movedAfterDeletion({ finalSnapshots: { keep: 1 } });
    expect(await first.snapshots()).toHaveLength(1);
    await it.wait('31d');
    await second.remove();
    expect([await first.snapshots(), (await second.snapshots()).length]).toEqual([[], 1]);
  });
});

describe('a record', () => {
  test("whose feature's state is damaged is not overwritten", async () => {
    const claim = await startInstallation().claim();
    const stored = await claim.stored();
    stored.resources.primary.features.logins.rotation = { phase: 'sideways' };
    await claim.store(stored);
    await claim.edit({ storageGB: 50 });
    expect(claim.condition('Stalled').message).toContain('resources.primary.features.logins.rotation');
    expect(await claim.stored()).toEqual(stored);
  });

  test('keeps what a later release has added', async () => {
    const claim = await startInstallation().claim();
    const stored = await claim.stored();
    stored.resources.primary.features.later = { a: 1 };
    await claim.store({ ...stored, later: 2 });
    await claim.edit({ storageGB: 50 });
    expect(await claim.stored()).toMatchObject({
      later: 2,
      resources: { primary: { storageGB: 50, features: { later: { a: 1 } } } },
    });
  });

  test('can be pointed at a renamed role with one field', async () => {
    const role = (name) => `arn:aws:iam::222233334444:role/${name}`;
    const it = startInstallation({ roleArn: role('old') });
    const claim = await it.claim();
    await claim.store({ ...(await claim.stored()), roleArn: role('new') });
    await claim.edit({ storageGB: 50 });
    expect([claim.status().location.roleArn, (await claim.stored()).roleArn]).toEqual([role('new'), undefined]);
  });
});

test('a guest writes nothing but its Secret, whatever its claim asks for', async () => {
  const it = startInstallation();
  const held = await it.withRow();
  const second = startInstallation({ ...drilling, tags: { a: 'b' } }, { cluster: THERE, beside: it });
  const writes = it.shared.writes.length;

  const guest = await second.claim({ storageGB: 99, version: '18', extensions: ['citext'] }, { annotations: {} });
  guest.requestSnapshot('asked');
  await guest.annotate('leaked', 'now');
  await second.wait('2d');
  expect([guest.secret(), guest.condition('Holder').message]).toEqual([held.secret(), expect.stringContaining(HERE)]);
  await guest.remove();

  expect(new Set(it.shared.writes.slice(writes))).toEqual(new Set(['Secret writeSecret']));
});

test('applyImmediately hurries an upgrade that waits in AWS, even if Vault has forgotten it', async () => {
  const it = startInstallation();
  const claim = await it.withRow({ version: '16' });
  const backup = await claim.stored();
  await claim.edit({ version: '17' });
  await claim.store(backup);

  await claim.edit({ applyImmediately: true });

  expect(claim.status().version).toBe('17.4');
});
