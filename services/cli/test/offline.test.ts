import { expect, test } from 'vitest';
import { annotationOf } from '../src/validate/github.ts';
import { chandler, claim, databaseClass, folderWith, planOf, summary, validationOf, website } from './chandler.ts';

const G = 'infra.platform.example.com';
const annotated = (key, value) => claim('db', {}, { annotations: { [key]: value } });
const cluster = (backups) => ({
  apiVersion: 'database.kubedaily.com/v1alpha1',
  kind: 'PostgresCluster',
  metadata: { name: 'pg' },
  spec: { replicas: 1, storage: '1Gi', backups },
});
const faultsOf = async (files, ...args) =>
  (await validationOf(await folderWith(files), '.', ...args)).faults.map(
    ({ file, line, problem }) => `${file}:${line} ${problem}`,
  );

test.each([
  ['a misspelt Retain', [annotated(`${G}/deletion-policy`, 'retain')], /^a.yaml:6 .*must be Retain$/],
  ['an annotation under the other prefix', [annotated('platform.example.com/deletion-policy', 'Retain')], /^a.yaml:6 /],
  [
    'a pause that would not pause',
    [website('a', {}, { annotations: { 'platform.example.com/paused': 'True' } })],
    /true or false/,
  ],
  [
    "a class's schedule that never fires",
    [databaseClass({ snapshotSchedules: [{ name: 'a', cron: '0 3 31 2 *', keep: 1 }] })],
    /fires|cron/,
  ],
  [
    'windows that overlap',
    [databaseClass({ backups: { window: '04:00-05:00' }, maintenanceWindow: 'sun:04:30-sun:05:30' })],
    /overlap/,
  ],
  [
    'a claim that is laxer than its class',
    [claim('db', { className: 'gold' }), databaseClass({ environment: 'production' }, 'gold')],
    /is for production/,
  ],
  ['two claims of one name', [claim('db'), claim('db')], /^a.yaml:10 is also defined at a.yaml:1$/],
  ['a schedule that never fires', [cluster({ schedule: '0 3 31 2 *' })], /^a.yaml:9 .*ever fires/],
  [
    'a version that the class bars',
    [claim('db', { version: '16' }), databaseClass({ engines: { postgres: { versions: ['17'] } } })],
    /^a.yaml:9 .*does not allow postgres 16/,
  ],
  [
    'a namespace that the class bars',
    [claim('db', {}, { namespace: 'a' }), databaseClass({ namespaces: ['b'] })],
    /may not use class/,
  ],
  [
    'claims that exceed a quota together',
    [claim('a'), claim('b'), databaseClass({ quota: { storageGB: 30 } })],
    /^a.yaml:16 .*has 10 GB left/,
  ],
])('validate finds %s', async (_, objects, expected) => {
  expect(await faultsOf({ 'a.yaml': objects })).toEqual([expect.stringMatching(expected)]);
});

test('validate blames nothing that depends on the cluster, or on a namespace that it does not know', async () => {
  const files = {
    'class.yaml': [databaseClass({ namespaces: ['team-*'], quota: { claims: 2 } })],
    'a/db.yaml': [claim('db', { restoreFrom: { snapshot: 'nightly' } }), claim('gold', { className: 'gold' })],
    'b/db.yaml': [
      claim('db', { adopt: { identifier: 'legacy' } }),
      claim('more'),
      cluster({ schedule: '5/15 * * * MON' }),
    ],
  };
  expect(await faultsOf(files)).toEqual([]);
  expect(await faultsOf(files, '--namespace=team-a')).toContain('b/db.yaml:1 is also defined at a/db.yaml:1');
});

test('--github marks lines, by their path in the repository, and lets no text start a command', async () => {
  const cwd = await folderWith({ 'shop/a,b.yaml': [claim('db', { size: '100%\n::stop-commands::x' })] });
  const { code, out } = await chandler(['validate', '.', '--github'], {
    cwd: `${cwd}/shop`,
    env: { GITHUB_WORKSPACE: cwd },
  });
  expect([code, ...out.split('\n')]).toEqual([
    1,
    expect.stringMatching(
      /^::error file=shop\/a%2Cb.yaml,line=9,col=3,title=chandler validate::DatabaseClaim db: spec.size: "100%25.*%0AFix: /,
    ),
    expect.stringMatching(/^1 fault/),
    '',
  ]);
  expect(annotationOf({ file: 'a', line: 1, column: 1, problem: 'b\n::c', fix: 'd\r' })).not.toMatch(/[\r\n]/);
});

test.each([
  [{ retention: 7 }, { retention: 2 }, 1],
  [undefined, { schedule: '0 * * * *' }, 1],
  [{}, { s3: { endpoint: 'https://s3.example.com', region: 'a', bucket: 'b', secretName: 'c' } }, 1],
  [{ retention: 7 }, { retention: 14, schedule: '0 */12 * * *' }, 0],
])('backups of a PostgresCluster from %j to %j are destructive for %i', async (from, to, destructive) => {
  const cwd = await folderWith({ 'old.yaml': [cluster(from)], 'new.yaml': [cluster(to)] });
  expect(await planOf(cwd, 'old.yaml', 'new.yaml')).toMatchObject({ changes: [{}], concerns: { destructive } });
});

test('--fail-on exposure catches masking that is removed from a PostgresCluster', async () => {
  const sharing = (maskingSql) => {
    const { spec, ...rest } = cluster();
    return { ...rest, spec: { ...spec, sharedWith: [{ namespace: 'guest', allow: ['copy'], maskingSql }] } };
  };
  const cwd = await folderWith({ 'old.yaml': [sharing('DELETE FROM people')], 'new.yaml': [sharing(undefined)] });
  const exitCodeOf = async (...sides) => (await planOf(cwd, ...sides, '--fail-on', 'exposure')).code;
  expect([await exitCodeOf('old.yaml', 'new.yaml'), await exitCodeOf('new.yaml', 'old.yaml')]).toEqual([1, 0]);
});

test.each([
  ['16', '17', 'downtime'],
  ['17', '16', 'refused'],
  ['17', '17.2', 'change'],
])('the version of a PostgresCluster from %s to %s is planned as %s', async (from, to, action) => {
  const at = (version) => [{ ...cluster(), spec: { ...cluster().spec, version } }];
  const cwd = await folderWith({ 'old.yaml': at(from), 'new.yaml': at(to) });
  expect(summary(await planOf(cwd, 'old.yaml', 'new.yaml'))).toEqual([`${action} default/pg`]);
});

test('removing a Namespace from plain files is destructive', async () => {
  const db = claim('db', {}, { namespace: 'shop' });
  const cwd = await folderWith({
    'old.yaml': [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }, db],
    'new.yaml': [db],
  });
  const plan = await planOf(cwd, 'old.yaml', 'new.yaml', '--fail-on=destructive');
  expect([plan.code, summary(plan)]).toEqual([1, ['delete shop']]);
});
