import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { describe, expect, test } from 'vitest';
import { claim, databaseClass, folderWith, validationOf } from '../../test/chandler.ts';
import { planned } from '../../test/planned.ts';

const SERVER = { namespace: 'platform', name: 'dev' };
const classes = [databaseClass(), databaseClass({ server: SERVER }, 'preview')];
const server = (spec) => claim('dev', spec, { namespace: 'platform' });
const base = [...classes, server()];
const onCluster = [databaseClass({ server: { ...SERVER, kind: 'PostgresCluster' } }, 'preview')];
const shared = (name, spec = {}, namespace = 'shop') => claim(name, { className: 'preview', ...spec }, { namespace });
const sharing = (...allow) => claim('db', { sharedWith: [{ namespace: 'guest', allow }] }, { namespace: 'shop' });
const branch = (namespace) =>
  shared('it', { restoreFrom: { claim: 'db', namespace: 'shop' }, expiresAfter: '3d' }, namespace);
const restored = (restoreFrom) => shared('it', { restoreFrom });
const access = (level = 'read-only', namespace = 'guest') => ({
  ...claim('it', {}, { namespace }),
  kind: 'DatabaseAccess',
  spec: { claimName: 'db', claimNamespace: 'shop', level },
});
const time = '2027-01-01T00:00:00Z';
const COPIES = /^create\n[^]*copy the source into it/;

describe('plan', () => {
  test.each([
    [
      'a shared claim',
      base,
      shared('it'),
      /^create\n.*create the database ch\* on the server DatabaseClaim\/platform\/dev$/,
    ],
    ['one whose server is elsewhere', classes, shared('it'), /^create\n[^]*server platform\/dev is not among/],
    ['one of another engine', base, shared('it', { engine: 'mysql' }), /^refused\n.*ServerMismatch/],
    ['MySQL on a PostgresCluster', onCluster, shared('it', { engine: 'mysql' }), /^refused\n.*ServerMismatch/],
    ['one with a size', base, shared('it', { size: 'large' }), /^refused\n.*NotOnSharedServer/],
    ['a branch', [...base, claim('db')], branch(), COPIES],
    ['a branch of what is not in the tree', base, branch('guest'), /copy the source[^]*db is not among/],
    ['a branch with consent', [...base, sharing('copy')], branch('guest'), COPIES],
    ['a branch without', [...base, sharing('owner')], branch('guest'), /^refused\n.*NotShared/],
    [
      'an expiry on what is no branch',
      base,
      claim('it', { restoreFrom: { claim: 'db' }, expiresAfter: '1d' }),
      /only a branch can expire/,
    ],
    ['a restore to a time', [...base, shared('db')], restored({ claim: 'db', time }), COPIES],
    ['a restore of a claim that has gone', base, restored({ finalSnapshotOf: 'db' }), COPIES],
    [
      'a time on a PostgresCluster',
      [...onCluster, shared('db')],
      restored({ claim: 'db', time }),
      /^refused\n.*restoredServer/,
    ],
    ['a restored server', [...onCluster, shared('db')], restored({ claim: 'db', restoredServer: 'old' }), COPIES],
    ['a move to an instance', [...base, shared('db')], claim('it', { restoreFrom: { claim: 'db' } }), COPIES],
    [
      'an access',
      [...classes, sharing('read-write')],
      access(),
      /^create\n.*login to shop\/db, with the level read-only$/,
    ],
    ['an access above its consent', [...classes, sharing('read-only')], access('owner'), /^refused\n.*NotShared/],
    ['an access to redis', [...classes, claim('db', { engine: 'redis' })], access('owner', 'shop'), /AccessRefused/],
    ['an access to what is not in the tree', classes, access(), /^create\n[^]*shop\/db is not among/],
  ])('of %s', async (_, before, added, expected) => {
    expect(await planned(before, [...before, added])).toEqual({ it: expect.stringMatching(expected) });
  });

  test('takes a class that is not among the files for a shared one, if a branch names it', async () => {
    expect((await planned([], [branch()], { assumeClasses: true })).it).toMatch(COPIES);
  });

  test('shows a login that ends, because it is removed or has lost its consent', async () => {
    const before = [...classes, sharing('owner'), access()];
    expect(await planned(before, before.slice(0, -1))).toEqual({
      it: expect.stringMatching(/^delete\n.*No data goes/),
    });
    expect((await planned(before, [...classes, sharing('copy'), access()])).it).toMatch(/NotShared[^]*sessions end/);
  });

  test('shows the sharing that a rename drops, and the login that ends with it', async () => {
    const old = sharing('read-only');
    const renamed = (spec) => [...classes, claim('new', { ...spec, movedFrom: { name: 'db' } }), access()];
    const dropped = await planned([...classes, old, access()], renamed({}));
    expect(dropped.new).toMatch(/edit: spec.sharedWith: .*guest.* -> unset/);
    expect(dropped.it).toMatch(/NotShared[^]*sessions end/);

    const kept = await planned([...classes, old, access()], renamed(old.spec));
    expect(kept.new).not.toContain('sharedWith');
    expect(Object.keys(kept)).toEqual(['db', 'new']);
  });

  test('shows the deletion policy that a rename drops', async () => {
    const annotations = { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain', [CLAIM_ANNOTATIONS.rotate]: 'once' };
    const { new: renamed } = await planned(
      [...classes, claim('db', {}, { annotations })],
      [...classes, claim('new', { movedFrom: { name: 'db' } })],
    );
    expect(renamed).toMatch(/deletion-policy.*"Retain" -> unset/);
    expect(renamed).not.toContain('once');
  });

  test('says what a claim loses with its Retain, unless its class retains it too', async () => {
    const retained = claim('db', {}, { annotations: { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain' } });
    const planIn = async (databaseClass) => (await planned([databaseClass, retained], [databaseClass, claim('db')])).db;
    expect(await planIn(databaseClass())).toContain('deleting the claim will delete its database');
    expect(await planIn(databaseClass({ deletionPolicy: 'Retain' }))).not.toContain('will delete');
  });

  test('names the accesses that a deleted claim leaves behind, unless it is protected', async () => {
    const left = [...classes, access('read-only', 'shop')];
    expect((await planned([...left, claim('db')], left)).db).toMatch(/left without a claim: shop\/it\./);
    expect((await planned([...left, claim('db', { deletionProtection: true })], left)).db).not.toContain('shop/it');
  });

  const masked = (namespace) => ({ namespace, allow: ['copy'], maskingSql: 'DELETE FROM people' });
  const guest = (...allow) => ({ namespace: 'guest', allow });
  test.each([
    [
      'masking that is removed',
      [masked('guest')],
      [guest('copy')],
      ['the copies that guest makes are no longer masked'],
    ],
    ["the owner's own masking", [masked('shop')], [], ['the copies that shop makes are no longer masked']],
    [
      'masking that is made blank',
      [masked('guest')],
      [{ ...masked('guest'), maskingSql: ' ' }],
      ['the copies that guest makes are no longer masked'],
    ],
    [
      'masking that is commented out',
      [masked('guest')],
      [{ ...masked('guest'), maskingSql: '-- DELETE FROM people' }],
      ['the copies that guest makes are masked by other SQL'],
    ],
    ['a new copier', [], [guest('copy')], ['guest may copy the data without masking']],
    [
      'a login beside masked copies',
      [masked('guest')],
      [{ ...masked('guest'), allow: ['copy', 'read-only'] }],
      ['guest may log in, and read the data without masking'],
    ],
    ['a new masked copier', [], [masked('guest')], []],
    ['consent that is withdrawn', [masked('guest')], [], []],
    ['a reader who may now write and copy', [guest('read-only')], [guest('read-write', 'copy')], []],
  ])('says what is exposed by %s, in an edit and in a rename', async (_, had, has, expected) => {
    const before = [...classes, claim('db', { sharedWith: had })];
    for (const edited of [
      claim('db', { sharedWith: has }),
      claim('new', { sharedWith: has, movedFrom: { name: 'db' } }),
    ]) {
      const plan = (await planned(before, [...classes, edited]))[edited.metadata.name];
      expect(plan.match(/(?<=^exposure: ).*/gm) ?? []).toEqual(expected);
    }
  });

  test('deletes a shared database after its delay, and its server only after that', async () => {
    const before = [...base, shared('it')];
    expect((await planned(before, base)).it).toMatch(/^delete\n[^]*delete ch\* after 7d/);
    expect((await planned(before, [...classes, shared('it')])).dev).toMatch(/^refused\n.*HostsDatabases.*shop\/it/);
    expect((await planned(before, classes)).dev).toMatch(
      /^delete\n[^]*until the databases of shop\/it have been dropped/,
    );
  });

  test("names the claims that a server's rollback takes back", async () => {
    const after = [...classes, server({ rollback: { time, switch: true } }), shared('it')];
    expect((await planned([...base, shared('it')], after)).dev).toMatch(/^downtime\n[^]*with it: shop\/it/);
  });
});

test.each([
  ['a branch and an access with consent', [sharing('copy', 'read-only'), branch('guest'), access()], []],
  ['those of what is not in the tree', [branch('guest'), access()], []],
  ['a field of instances', [shared('it', { size: 'large' })], ['spec.size']],
  ['that field on a branch', [{ ...branch(), spec: { ...branch().spec, readReplicas: 1 } }], ['spec.readReplicas']],
  [
    'an expiry on a restore',
    [shared('it', { restoreFrom: { claim: 'db', time }, expiresAfter: '1d' })],
    ['spec.expiresAfter'],
  ],
  [
    'an expiry on an instance',
    [claim('it', { restoreFrom: { claim: 'db' }, expiresAfter: '1d' })],
    ['spec.expiresAfter'],
  ],
  ['an access without consent', [sharing('copy'), access()], ['spec']],
])('validate, of %s', async (_, objects, fields) => {
  const { faults } = await validationOf(await folderWith({ 'all.yaml': [...base, ...objects] }), '.');
  expect(faults.map(({ field }) => field)).toEqual(fields);
});
