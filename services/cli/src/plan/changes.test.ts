import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { expect, test } from 'vitest';
import { claim, databaseClass } from '../../test/chandler.ts';
import { objects, planned } from '../../test/planned.ts';

const plain = databaseClass();
const db = claim('db');
const annotated = (key, value, spec = {}) => claim('db', spec, { annotations: { [key]: value } });
const snapshot = (deletionPolicy) => ({
  ...db,
  kind: 'DatabaseSnapshot',
  metadata: { name: 'backup' },
  spec: { claimName: 'db', deletionPolicy },
});

test.each([
  ['a missing class', [plain], [plain, claim('db', { className: 'gold' })], /^refused\n.*ClassNotFound/],
  ['a barred namespace', [], [databaseClass({ namespaces: ['team-*'] }), db], /NamespaceNotAllowed/],
  [
    'a barred version',
    [],
    [databaseClass({ engines: { postgres: { versions: ['17'] } } }), claim('db', { version: '16' })],
    /VersionNotAllowed/,
  ],
  [
    'a removed class',
    [plain, db],
    [db],
    /^refused\n.*ClassNotFound[^]*follows from the change to DatabaseClass staging/,
  ],
  [
    'growth past the quota',
    [plain, db],
    [databaseClass({ quota: { storageGB: 30 } }), claim('db', { storageGB: 31 })],
    /QuotaExceeded: storageGB 31 is too much: shop has 30 GB left for this claim, of the 30 GB that class staging allows/,
  ],
  [
    'a raised quota',
    [databaseClass({ quota: { claims: 0 } }), db],
    [plain, db],
    /^create\n[^]*it was refused \(QuotaExceeded\)/,
  ],
  [
    'removal of a claim that may have no database',
    [databaseClass({ quota: { claims: 0 } }), db],
    [plain],
    /^delete\n[^]*Only the cluster knows/,
  ],
  [
    'an immutable field',
    [plain, db],
    [plain, claim('db', { engine: 'mysql', storageGB: 50 })],
    /ImmutableField.*spec.engine is immutable; set it back to "postgres"$/,
  ],
  [
    'protection lifted and never applied',
    [plain, claim('db', { deletionProtection: true })],
    [plain],
    /^refused\n.*DeletionProtected/,
  ],
  ['a class that retains', [databaseClass({ deletionPolicy: 'Retain' }), db], [], /^retain\n/],
  [
    'a class that begins to retain',
    [plain, db],
    [databaseClass({ deletionPolicy: 'Retain' })],
    /Apply the class first/,
  ],
  [
    'a misspelt annotation',
    [plain, db],
    [plain, annotated(CLAIM_ANNOTATIONS.deletionPolicy, 'retain')],
    /InvalidAnnotation/,
  ],
  ['a paused claim', [plain, annotated('platform.example.com/paused', 'true')], [plain], /^refused\nrefused: Paused/],
  [
    'lowered storage',
    [plain, claim('db', { storageGB: 50 })],
    [plain, db],
    /^change\nedit: .*\nnote: storageGB and version are floors/,
  ],
  [
    'applyImmediately',
    [plain, db],
    [plain, claim('db', { size: 'large', applyImmediately: true })],
    /^downtime\n[^]*with downtime at once/,
  ],
  [
    'an upgrade',
    [plain, claim('db', { version: '16' })],
    [plain, claim('db', { version: '17' })],
    /snapshot ch-shop-db-\*-upgrade-\*\ndowntime: version 16 -> 17/,
  ],
  ['a rotation', [plain, db], [plain, annotated(CLAIM_ANNOTATIONS.rotate, 'now')], /step: rotate the credential/],
  [
    'an adoption',
    [plain],
    [plain, claim('db', { adopt: { identifier: 'legacy', passwordSecret: 'old' } })],
    /^create\nstep: adopt legacy/,
  ],
  [
    'an adoption without a password',
    [plain],
    [plain, claim('db', { adopt: { identifier: 'legacy' } })],
    /AdoptionRefused/,
  ],
  [
    'fewer days of backups',
    [plain, db],
    [databaseClass({ backups: { retentionDays: 1 } }), db],
    /destructive: backupRetentionDays 7 -> 1/,
  ],
  [
    'restoreFrom on a database that exists',
    [plain, db],
    [plain, claim('db', { restoreFrom: { snapshot: 'a' } })],
    /restoreFrom does nothing/,
  ],
  [
    'a restore from another engine',
    [plain, claim('a', { engine: 'mysql' })],
    [plain, claim('a', { engine: 'mysql' }), claim('db', { restoreFrom: { claim: 'a' } })],
    /RestoreRefused: the source is mysql/,
  ],
  [
    'a rename that restores',
    [plain, claim('a')],
    [plain, claim('db', { restoreFrom: { finalSnapshotOf: 'a' } })],
    /^create\n.*restored from the final snapshot of a.*\n.*password of its own$/,
  ],
  [
    'a move to another namespace',
    [plain, claim('db', {}, { namespace: 'blog' })],
    [plain, db],
    /rename of blog\/db[^]*move-to/,
  ],
  ['a rename', [plain, claim('a')], [plain, db], /rename of shop\/a[^]*movedFrom: { name: a }/],
  [
    'a rename that moves',
    [plain, claim('a')],
    [plain, claim('db', { movedFrom: { name: 'a' } })],
    /^(?![^]*starts empty)[^]*[Mm]ov/,
  ],
  [
    'a rename that also resizes',
    [plain, claim('a')],
    [plain, claim('db', { movedFrom: { name: 'a' }, size: 'large' })],
    /^downtime\n[^]*edit: spec.size: unset -> "large"[^]*moves here from shop\/a[^]*downtime: instanceClass/,
  ],
  [
    'a deletion that waits',
    [databaseClass({ deletionDelay: '2d' }), db],
    [databaseClass({ deletionDelay: '2d' })],
    /^delete\ndestructive: delete ch-shop-db-\* after 2d/,
  ],
  [
    'a rollback',
    [plain, db],
    [plain, claim('db', { rollback: { time: '2020-01-01T00:00:00Z', switch: true } })],
    /^downtime\n[^]*as a copy[^]*downtime: move the Secret from.*$/,
  ],
])('foresees %s', async (_, before, after, expected) => {
  expect((await planned(before, after)).db).toMatch(expected);
});

test('shows what a class edit does to every claim that uses it, and to no other', async () => {
  const claims = [
    db,
    claim('big', { size: 'large' }),
    claim('other', { className: 'gold' }),
    databaseClass({}, 'gold'),
  ];
  const changes = await planned(
    [plain, ...claims],
    [databaseClass({ instanceClasses: { small: 'db.t4g.medium' }, region: 'eu-west-1' }), ...claims],
  );
  expect(Object.keys(changes)).toEqual(['db', 'staging']);
  expect(changes.db).toContain('downtime: instanceClass db.t4g.small -> db.t4g.medium');
  expect(changes.staging).toMatch(
    /in this plan: shop\/db\.\n.*Nothing changes now for: shop\/big\.\n.*Only new databases follow spec.region/,
  );
});

test('calls it destructive to delete a snapshot, or to keep fewer', async () => {
  expect((await planned([plain, db, snapshot('Delete')], [plain, db])).backup).toMatch(
    /^delete\ndestructive: delete the snapshot ch-shop-backup-\*-snap/,
  );
  expect((await planned([plain, db, snapshot('Retain')], [plain, db])).backup).toMatch(/^retain\n/);
  const keeping = (keep) => databaseClass({ snapshotSchedules: [{ name: 'daily', cron: '0 3 * * *', keep }] });
  expect(await planned([keeping(7), db], [keeping(2), db])).toEqual({
    staging: expect.stringContaining('destructive: at its next turn'),
  });
});

test('a staging claim that comes back starts empty', async () => {
  const departed = [{ claim: [...objects([db]).values()][0].object }];
  expect((await planned([plain], [plain, db], { departed })).db).toMatch(
    /^create\n.*empty[^]*stays in the snapshot ch-shop-db-\*-final-\*/,
  );
});

test('a restoreFrom that has been used does not bring old data to a claim that comes back', async () => {
  const restored = claim('db', { restoreFrom: { snapshot: 'backup' } });
  const kept = [plain, claim('a'), { ...snapshot('Retain'), spec: { claimName: 'a' } }];
  const departed = [{ claim: [...objects([restored]).values()][0].object }];
  expect((await planned(kept, [...kept, restored])).db).toMatch(/^create\n.*restored/);
  expect((await planned(kept, [...kept, restored], { departed })).db).toMatch(/^refused\n.*FinalSnapshotExists/);
});

test('says nothing of what is unchanged, even if it is refused', async () => {
  const all = [databaseClass({ quota: { claims: 1 }, rotation: { every: '1d' } }), db, claim('second')];
  expect(await planned(all, all)).toEqual({});
});
