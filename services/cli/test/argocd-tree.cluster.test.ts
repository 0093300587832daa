import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claim, planOf, REPO, repository, summary, validationOf, writeFiles } from './chandler.ts';

const STAGING = 'argocd/environments/staging';
const rootWith = (tenants, more = {}) => [{ environment: 'staging', tenants, ...more }];
const detailOf = ({ changes }, kind) => changes.find((change) => change.kind === kind);

/** This repository's own tree, committed. `edit` takes paths from the environment's folder. */
async function platform(folders = ['argocd', 'deploy/chart']) {
  const { cwd, commit } = await repository();
  for (const folder of folders) await cp(join(REPO, folder), join(cwd, folder), { recursive: true });
  await commit({});
  const folder = join(cwd, STAGING);
  return {
    cwd,
    commit,
    edit: (files) => writeFiles(folder, files),
    replace: async (file, from, to) =>
      writeFile(join(folder, file), (await readFile(join(folder, file), 'utf8')).replace(from, to)),
    plan: (...args) => planOf(cwd, 'main', `--path=${STAGING}`, '--fail-on=destructive', ...args),
  };
}

test('another installation name, and a CRD that leaves the chart, are destructive', async () => {
  const { cwd, replace, plan } = await platform();
  await replace('chart.yaml', 'installation: staging', 'installation: stage');
  await rm(join(cwd, 'deploy/chart/generated/crds/databaseclaims.infra.platform.example.com.yaml'));
  const result = await plan();
  expect(summary(result)).toEqual([
    'delete databaseclaims.infra.platform.example.com',
    'change platform-system/database-claim-operator',
  ]);
  expect(result).toMatchObject({ code: 1, concerns: { destructive: 2 } });
  expect(result.changes[1].edits).toEqual([{ field: 'spec.env.CHANDLER_INSTALLATION', from: 'staging', to: 'stage' }]);
});

test('taking a tenant off the list is destructive, and putting it back makes its database', async () => {
  const { cwd, edit, commit } = await platform([STAGING]);
  await edit({ 'root.yaml': rootWith({}) });
  await commit({});
  const result = await planOf(cwd, 'HEAD~', 'HEAD', '--fail-on=destructive');
  expect(summary(result)).toEqual(
    expect.arrayContaining(['delete argocd/team-shop', 'delete team-shop', 'refused team-shop/orders']),
  );
  expect([result.code, detailOf(result, 'Namespace').effects]).toEqual([
    1,
    [{ impact: 'destructive', text: 'deleting it deletes all that is in it, with DatabaseClaim orders' }],
  ]);
  expect(summary(await planOf(cwd, 'HEAD', 'HEAD~'))).toContain('create team-shop/orders');
});

test('what no tenant lists, or its project forbids, is refused by plan and by validate', async () => {
  const { cwd, edit, plan } = await platform([STAGING]);
  await edit({
    'tenants/blog/db.yaml': [claim('unlisted')],
    'tenants/shop/.hidden/more.yaml': [
      claim('abroad', {}, { namespace: 'team-blog' }),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'key' }, stringData: { key: 's3cret' } },
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'mine' } },
    ],
  });
  const result = await plan();
  expect(
    result.changes.map(({ action, name, refusal }) => `${action} ${name}: ${refusal.message.split(/[,;]/)[0]}`),
  ).toEqual([
    'refused abroad: the project team-shop does not allow the namespace team-blog',
    'refused unlisted: no Application deploys this',
    'refused mine: the project team-shop does not allow the kind Namespace',
    'refused key: the project team-shop does not allow the kind Secret',
  ]);
  expect(JSON.stringify(result)).not.toContain('s3cret');
  expect(summary(await planOf(cwd, 'main', `--path=${STAGING}/tenants/blog`))).toEqual(['refused team-blog/unlisted']);

  await edit({ 'tenants/shop/.argocd-source.yaml': [{ directory: null, plugin: { name: 'mine' } }] });
  const { faults } = await validationOf(join(cwd, STAGING), 'tenants/shop');
  expect(faults.map(({ file, line }) => `${file}:${line}`)).toEqual(
    ['.argocd-source.yaml:1', '.hidden/more.yaml:1', '.hidden/more.yaml:11', '.hidden/more.yaml:18'].map(
      (place) => `tenants/shop/${place}`,
    ),
  );
});

test('a platform with the published charts plans a Kustomize tenant in a repository of its own', async () => {
  const tenant = await repository();
  await tenant.commit({
    'base/kustomization.yaml': [{ resources: ['db.yaml'] }],
    'base/db.yaml': [claim('ledger')],
    'blue/kustomization.yaml': [{ resources: ['../base'] }],
    'green/kustomization.yaml': [{ resources: ['../base'], namePrefix: 'green-' }],
  });
  const { version } = JSON.parse(await readFile(join(REPO, 'package.json'), 'utf8'));
  const listing = (path) => ({
    'root.yaml': rootWith(
      {
        shop: {},
        billing: { namespaces: ['team-money', 'jobs'], source: { repoURL: tenant.cwd, path, tool: 'kustomize' } },
      },
      { release: { repoURL: 'registry.example.com/charts', version } },
    ),
  });
  const { edit, commit, plan } = await platform([STAGING]);

  await edit(listing('blue'));
  const onboarding = await plan();
  expect(summary(onboarding)).toEqual(
    expect.arrayContaining(['create team-billing', 'create team-money', 'create jobs/chandler-tenant']),
  );
  expect(detailOf(onboarding, 'Deployment')).toBeUndefined();
  await commit({});

  await edit(listing('green'));
  expect(await plan()).toMatchObject({
    code: 1,
    faults: [{ object: 'Application team-billing', fix: expect.stringContaining('--allow-network') }],
  });
  expect(summary(await plan('--allow-network'))).toEqual([
    'delete team-money/ledger',
    'create team-money/green-ledger',
  ]);
});

test('a tenant with a chart in this repository gets its values', async () => {
  const { cwd, edit } = await platform([STAGING]);
  const source = { path: 'charts/app', tool: 'helm', valueFiles: ['staging.yaml'] };
  await edit({ 'root.yaml': rootWith({ shop: {}, blog: { source } }) });
  await writeFiles(join(cwd, 'charts/app'), {
    'Chart.yaml': [{ apiVersion: 'v2', name: 'app', version: '1.0.0' }],
    'staging.yaml': 'size: 501\n',
    'templates/db.yaml': JSON.stringify(claim('{{ .Release.Name }}')).replace('20', '{{ .Values.size }}'),
  });
  expect((await validationOf(cwd, '.')).faults).toMatchObject([
    {
      file: 'charts/app/templates/db.yaml',
      object: 'DatabaseClaim team-blog/blog',
      problem: expect.stringContaining('has 500 GB left'),
    },
  ]);
});

test.each(['', 'environment:\u00a0staging\ntenants: {}\n'])(
  'a root.yaml of %j is a fault, even for one tenant',
  async (text) => {
    const { cwd, edit } = await platform([STAGING]);
    await edit({ 'root.yaml': text });
    expect((await validationOf(cwd, `${STAGING}/tenants/shop`)).faults).toMatchObject([
      { problem: expect.stringMatching(/^helm failed/) },
    ]);
  },
);

test.each(['root.yaml', 'chart.yaml'])('a misspelt value is a fault in %s, not in the chart', async (file) => {
  const { cwd, edit } = await platform([STAGING]);
  await edit({ [file]: `${await readFile(join(cwd, STAGING, file), 'utf8')}misspelt: true\n` });
  expect((await validationOf(cwd, STAGING)).faults).toMatchObject([
    { file: `${STAGING}/${file}`, problem: expect.stringContaining('misspelt'), fix: 'correct it' },
  ]);
});

test('an edit to a project shows the kind that it adds', async () => {
  const { edit, commit, plan } = await platform([STAGING]);
  const [map, secret] = ['ConfigMap', 'Secret'].map((kind) => ({ group: '', kind }));
  await edit({ 'root.yaml': rootWith({ shop: {} }, { tenantKinds: [map] }) });
  await commit({});
  await edit({ 'root.yaml': rootWith({ shop: {} }, { tenantKinds: [map, secret] }) });
  expect((await plan()).changes).toMatchObject([
    { kind: 'AppProject', edits: [{ field: 'spec.namespaceResourceWhitelist.Secret', to: secret }] },
  ]);
});
