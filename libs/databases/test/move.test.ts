import { describe, expect, test } from 'vitest';
import { ENGINES, startInstallation, THERE } from './installation.ts';

const production = { environment: 'production' };
const fromOld = { movedFrom: { name: 'old' } };
const fromBlog = { movedFrom: { namespace: 'blog', name: 'old' } };

describe.for(ENGINES)('a rename of %s keeps the database and its password', (engine) => {
  const ORDERS = {
    'with the new claim first': ['apply', 'settle', 'delete'],
    'with the old claim deleted first': ['delete', 'settle', 'apply'],
    'with both at once': ['delete', 'apply'],
  };
  test.for(Object.keys(ORDERS))('%s', async (order) => {
    const it = startInstallation({ quota: { claims: 1 } });
    const old = await it.withRow({ engine, ...production }, { name: 'old' });
    const secret = old.secret();
    it.invariant = async () => expect(await old.logsIn(secret)).toBe(true);
    let claim;
    const acts = {
      apply: () => (claim = it.apply({ engine, ...production, ...fromOld })),
      settle: it.settle,
      delete: old.terminate,
    };
    for (const act of ORDERS[order]) await acts[act]();
    await it.settle();
    await it.wait('8d');

    expect([claim.reason(), claim.secret(), old.exists()]).toEqual(['Provisioned', secret, false]);
    expect(claim.database().tags).toMatchObject({ 'infra.platform.example.com/claim': 'db' });
    expect(JSON.stringify(await old.stored())).not.toContain(secret.password);
  });
});

describe('a rename', () => {
  async function renamed(spec = {}, classSpec = {}) {
    const it = startInstallation(classSpec);
    const old = await it.withRow(spec, { name: 'old' });
    return { it, old, claim: await it.claim({ ...spec, ...fromOld }) };
  }

  test('leaves the old claim free to go, protected or not, and its Secret follows until then', async () => {
    const { it, old, claim } = await renamed({ deletionProtection: true });
    const before = old.status().secretRevision;
    await claim.rotate();
    await it.wait('2h');
    expect(old.status().secretRevision).not.toBe(before);
    expect(old.status().secretRevision).toBe(claim.status().secretRevision);
    expect([old.reason(), old.isReady(), old.secret(), old.status().movedTo]).toEqual([
      'Moved',
      true,
      claim.secret(),
      { namespace: 'shop', name: 'db' },
    ]);
    await old.remove();
    expect([old.exists(), await claim.logsIn()]).toEqual([false, true]);
  });

  test.for(['staging', 'production'])('in %s is undone by a revert', async (environment) => {
    const { it, old, claim } = await renamed({ environment });
    const secret = claim.secret();
    await old.remove();

    claim.terminate();
    const back = await old.reapply();
    await it.wait('8d');

    expect([back.reason(), back.secret(), back.contents().rows]).toEqual(['Provisioned', secret, ['precious']]);
    const again = await claim.reapply();
    expect([again.secret(), back.reason()]).toEqual([secret, 'Moved']);
  });

  test.for([
    ['the old claim stays', false],
    ['the revert is reverted', true],
  ])('is undone although the operator crashes at any write, and %s', async ([, again]) => {
    for (let at = 0, crashed = true; crashed; at++) {
      const { it, old, claim } = await renamed(production);
      const secret = claim.secret();
      await old.remove();
      await claim.remove();

      let last = it.apply(production, { name: 'old' });
      it.shared.crash = { at: it.shared.writes.length + at, lands: true };
      await it.round();
      crashed = !it.shared.crash;
      it.shared.crash = undefined;
      if (again) {
        last.terminate();
        last = it.apply({ ...production, ...fromOld });
      }
      await it.settle();
      await it.wait('8d');

      expect([last.reason(), last.secret()], `write ${at}`).toEqual(['Provisioned', secret]);
      expect([last.contents().rows, last.databases().length]).toEqual([['precious'], 1]);
    }
  });

  test("that is reverted half-way leaves the old claim's tags on redis, at whichever write the operator crashes", async () => {
    const spec = { engine: 'redis', ...production };
    for (let at = 0, crashed = true; crashed; at++) {
      const it = startInstallation();
      await (await it.withRow(spec, { name: 'old' })).remove();
      // The tags change, and the description, which is all that listings show, does not.
      const claim = it.apply({ ...spec, ...fromOld });
      it.shared.crash = {
        get at() {
          return it.shared.writes.at(-1) === 'AWS tag' ? it.shared.writes.length : -1;
        },
        lands: false,
      };
      await it.round();
      expect(claim.databases()[0].tags).toMatchObject({ 'infra.platform.example.com/claim': 'db' });

      await claim.remove();
      it.shared.crash = { at: it.shared.writes.length + at, lands: true };
      const back = await it.claim(spec, { name: 'old' });
      crashed = !it.shared.crash;

      expect(back.database().tags, `write ${at}`).toMatchObject({ 'infra.platform.example.com/claim': 'old' });
      expect([back.reason(), back.contents().rows]).toEqual(['Provisioned', ['precious']]);
    }
  });

  test('in staging, after the old database has gone, restores its final snapshot', async () => {
    const it = startInstallation();
    await (await it.withRow({}, { name: 'old' })).remove();
    const claim = await it.claim(fromOld);
    expect([claim.reason(), claim.contents().rows, claim.events('MovedBySnapshot').length]).toEqual([
      'Provisioned',
      ['precious'],
      1,
    ]);
  });

  test('takes its backups along, and can be done again', async () => {
    const { it, claim } = await renamed();
    const third = await it.claim({ movedFrom: { name: 'db' } }, { name: 'third' });
    const copy = await it.claim({ restoreFrom: { claim: 'third' } }, { name: 'copy' });
    expect([third.secret(), copy.contents().rows]).toEqual([claim.secret(), ['precious']]);
  });

  test('that stays in Git does not bring the old database to a later claim', async () => {
    const { it, old, claim } = await renamed();
    await old.remove();
    await claim.remove();
    await it.wait('2h');
    const later = await claim.reapply();
    expect([later.reason(), later.contents().rows]).toEqual(['Provisioned', []]);
  });

  test("whose new claim's record and cluster are both lost makes no empty database", async () => {
    const { it, old, claim } = await renamed();
    await old.remove();
    await claim.store(undefined);
    const rebuilt = await startInstallation({}, { beside: it }).claim(fromOld);
    expect([rebuilt.condition('Stalled').message, claim.databases().length]).toEqual([
      expect.stringContaining(claim.database().identifier),
      1,
    ]);
  });

  test('is left to the holder, and a guest follows', async () => {
    const it = startInstallation();
    const old = await it.withRow({}, { name: 'old' });
    const second = startInstallation({}, { cluster: THERE, beside: it });
    const guest = await second.claim(fromOld);
    expect([guest.reason(), old.reason()]).toEqual(['NotHolder', 'Provisioned']);
    await it.claim(fromOld);
    await second.settle();
    expect(guest.secret()).toEqual(old.secret());
  });

  test.for([
    ['a name that never had a database', { movedFrom: { name: 'typo' } }],
    ['another engine', { engine: 'mysql', ...fromOld }],
  ])('from %s is refused, and makes nothing', async ([, spec]) => {
    const it = startInstallation();
    const old = await it.withRow({}, { name: 'old' });
    expect([(await it.claim(spec)).reason(), old.reason(), it.awsWrites()]).toEqual([
      'MoveRefused',
      'Provisioned',
      ['create'],
    ]);
  });

  test('to a claim that has a database takes nothing', async () => {
    const it = startInstallation();
    const [old, claim] = [await it.withRow({}, { name: 'old' }), await it.claim()];
    await claim.edit(fromOld);
    expect([claim.reason(), claim.isReady(), old.reason()]).toEqual(['MoveRefused', true, 'Provisioned']);
  });
});

describe('a move to another namespace', () => {
  test('is refused alike without consent and without a database', async () => {
    const it = startInstallation();
    const absent = (await it.claim(fromBlog)).condition('Stalled').message;
    const old = await it.withRow(production, { namespace: 'blog', name: 'old' });
    await old.annotate('moveTo', 'shop/other');
    await old.remove();
    const claim = await it.claim({ ...production, ...fromBlog });
    expect([claim.condition('Stalled').message, claim.secret()]).toEqual([absent, undefined]);
  });

  test.for(ENGINES)("of %s ends the old namespace's credential, sessions and restores", async (engine) => {
    const it = startInstallation();
    const old = await it.withRow({ engine, ...production }, { namespace: 'blog', name: 'old' });
    const secret = old.secret();
    old.contents().sessions.push(secret.username);
    old.mark('moveTo', 'shop/db');
    await old.remove();

    const claim = await it.claim({ engine, ...production, ...fromBlog });
    expect(await claim.logsIn(secret), 'there is a grace period').toBe(true);
    await it.wait('1h');
    claim.takeSnapshot('later');

    expect([await claim.logsIn(secret), await claim.logsIn(), claim.contents().sessions]).toEqual([false, true, []]);
    const sources = [{ claim: 'old' }, { finalSnapshotOf: 'old' }, { awsSnapshot: 'later' }];
    for (const [n, restoreFrom] of sources.entries()) {
      expect((await it.claim({ engine, restoreFrom }, { namespace: 'blog', name: `thief-${n}` })).reason()).toBe(
        'RestoreRefused',
      );
    }
    await claim.remove();
    const back = await old.reapply({ restoreFrom: { awsSnapshot: 'later' } });
    expect([back.reason(), back.secret()]).toEqual(['MovedAway', undefined]);
  });

  test.for(ENGINES)("of %s ends the credential of a rollback's copy too", async (engine) => {
    const it = startInstallation();
    const old = await it.withRow({ engine }, fromBlog.movedFrom);
    old.takeSnapshot('good');
    await old.edit({ rollback: { snapshot: 'good' } });
    const copy = old.copySecret();
    await old.annotate('moveTo', 'shop/db');

    const claim = await it.claim({ engine, ...fromBlog, rollback: { snapshot: 'good', switch: true } });
    expect([claim.secret().host, await claim.logsIn(), await claim.logsIn(copy)]).toEqual([copy.host, true, false]);
  });

  test('leaves no way to its later snapshots through a deleted database of the same name', async () => {
    const it = startInstallation();
    const old = await it.withRow({}, fromBlog.movedFrom);
    const between = await it.claim(fromOld, { namespace: 'blog', name: 'between' });
    await old.remove();
    await between.remove();
    await it.wait('2h');
    await (await old.reapply()).annotate('moveTo', 'shop/db');
    const claim = await it.claim(fromBlog);
    await it.wait('2h');
    claim.takeSnapshot('later');

    const thief = await it.claim({ restoreFrom: { awsSnapshot: 'later' } }, { namespace: 'blog', name: 'thief' });
    expect(thief.reason()).toBe('RestoreRefused');
  });

  test('needs room in the new quota', async () => {
    const it = startInstallation({ quota: { claims: 1 } });
    const old = await it.withRow({}, { namespace: 'blog', name: 'old' });
    await old.annotate('moveTo', 'shop/db');
    await it.claim({}, { name: 'first' });
    expect([(await it.claim(fromBlog)).reason(), old.reason()]).toEqual(['QuotaExceeded', 'Provisioned']);
  });
});

test('a rename that forgets the protection is refused', async () => {
  const it = startInstallation();
  await it.withRow({ deletionProtection: true });
  const renamed = await it.claim({ movedFrom: { name: 'db' } }, { name: 'new' });
  expect(renamed.reason()).toBe('MoveRefused');
  await renamed.edit({ deletionProtection: true });
  expect(renamed.contents().rows).toEqual(['precious']);
});

test('a leak that is reported on the old name is not passed over in silence', async () => {
  const it = startInstallation();
  const claim = await it.withRow();
  const renamed = await it.claim({ movedFrom: { name: 'db' } }, { name: 'new' });
  await claim.annotate('leaked', 'today');
  expect([claim.condition('Stalled').message, claim.isReady()]).toEqual([expect.stringContaining('on new'), true]);
  await renamed.annotate('leaked', 'today');
  expect([claim.reason(), await claim.logsIn()]).toEqual(['Moved', true]);
});
