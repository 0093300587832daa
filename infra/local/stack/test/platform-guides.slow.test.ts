import { readdirSync, readFileSync } from 'node:fs';
import { runProgram } from '@chandler/processes';
import { codeIn } from '@chandler/testing/markdown';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { inRepository } from '../src/repository.ts';
import { quote } from '../src/shell.ts';
import { newReader } from './reader.ts';
import { npmStart } from './terminal.ts';

const [RUNBOOK, ALERTS, LOSSES] = ['runbook.md', 'runbook-alerts.md', 'how-to/on-call/recover-from-a-loss.md'];
const guide = (name) => `how-to/platform/${name}.md`;
const OFTEN = { interval: 500 };

let stack;
beforeAll(async () => {
  stack = await npmStart();
  await stack.prints('Ctrl-C stops');
});
afterAll(() => stack?.[Symbol.asyncDispose]());

const blocks = (language, page, heading = undefined) =>
  codeIn(language, readFileSync(inRepository('docs', page), 'utf8'), heading);

/** A runbook has alternatives, and commands for AWS, so a test picks from its blocks. */
const commands = (page, heading) => blocks('sh', page, heading);

/** Calls RDS behind Chandler's back. The local cloud reads a signature's region, and checks nothing else. */
async function callRds(Action, { identifier, region }, parameters = {}) {
  const [, url] = /^Local cloud +(http:\/\/127\.0\.0\.1:\d+)/m.exec(stack.output());
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `AWS4-HMAC-SHA256 Credential=local/20270101/${region}/rds/aws4_request` },
    body: new URLSearchParams({ Action, Version: '2014-10-31', DBInstanceIdentifier: identifier, ...parameters }),
  });
  const reply = await response.text();
  if (!response.ok) throw new Error(reply);
  return reply;
}

/** A reader with a claim `orders` that has one row, and the variables that the runbooks ask for. */
async function onCall(namespace, expect, spec = {}) {
  const reader = await newReader(stack, namespace, expect);
  const { run } = reader;
  const apply = (manifest) => run(`kubectl apply -f - <<< ${quote(manifest)}`);
  const field = (path) => run(`kubectl get databaseclaim orders -o jsonpath=${quote(`{${path}}`)}`);
  const secret = (key) => run(`kubectl get secret orders-credentials -o jsonpath='{.data.${key}}' | base64 -d`);
  const sql = async (query) =>
    (await run(`psql ${quote(await secret('uri'))} -v ON_ERROR_STOP=1 -Atc ${quote(query)}`)).trim();
  const reaches = (type, state) =>
    expect
      .poll(() => field(`.status.conditions[?(@.type=="${type}")]`), OFTEN)
      .toMatch(new RegExp(`"(reason|status)":"${state}"`));
  const applyClaim = (more = {}) =>
    apply(
      JSON.stringify({
        apiVersion: 'infra.platform.example.com/v1alpha1',
        kind: 'DatabaseClaim',
        metadata: { name: 'orders' },
        spec: { engine: 'postgres', storageGB: 20, environment: 'staging', ...spec, ...more },
      }),
    );

  await run(`NS=${namespace} CLAIM=orders INSTALLATION=local`);
  await applyClaim();
  await reaches('Ready', 'True');
  await sql("CREATE TABLE notes AS SELECT 'kept' AS note");
  const hasItsRow = () => expect.poll(() => sql('TABLE notes'), OFTEN).toBe('kept');
  const rds = async (action, parameters = {}) =>
    callRds(action, JSON.parse(await field('.status.location')), parameters);

  /** Waits until the automated backups hold what has been written, and returns a time that they can restore. */
  async function backedUp() {
    const time = Math.ceil(Date.now() / 1000) * 1000;
    const latest = async () => Date.parse(/<LatestRestorableTime>(.*?)</.exec(await rds('DescribeDBInstances'))[1]);
    await expect.poll(latest, OFTEN).toBeGreaterThan(time);
    return new Date(time).toISOString();
  }
  return { ...reader, applyClaim, field, secret, sql, reaches, hasItsRow, rds, backedUp };
}

describe.concurrent('the platform team, and whoever is on call', { timeout: 300_000 }, () => {
  it('get back a database that has gone from AWS', async ({ expect }) => {
    const { run, sql, reaches, hasItsRow, rds, backedUp } = await onCall('missing', expect);
    const [fromBackups, fromSnapshot, confirm, startEmpty] = commands(RUNBOOK, 'DatabaseMissing');
    const [, why] = commands(RUNBOOK, 'Start here');
    await run('SNAPSHOT=before-0');
    await backedUp();

    for (const [round, remedy] of [fromBackups, fromSnapshot, confirm, startEmpty].entries()) {
      await rds('DeleteDBInstance', { DeleteAutomatedBackups: 'false', FinalDBSnapshotIdentifier: `before-${round}` });
      await expect.poll(() => run(why), OFTEN).toMatch(new RegExp(`^DatabaseMissing: .*before-${round}`));
      await run(remedy);
      await reaches('Ready', 'True');
      if (remedy !== startEmpty) await hasItsRow();
    }
    expect(await sql("SELECT to_regclass('notes')")).toBe('');
  });

  it('go back to an earlier time, and end a leaked password', async ({ expect }) => {
    const { run, secret, sql, hasItsRow, backedUp } = await onCall('damage', expect);
    const time = await backedUp();
    await sql('DROP TABLE notes');
    const [, restore, inspect, switchOver] = commands(RUNBOOK, 'I need 14:00 back');
    await run(`TIME=${time}\n${restore}`);
    expect(await run(inspect)).toContain('notes');
    await run(switchOver);
    await hasItsRow();

    const leaked = await secret('uri');
    await run(commands(RUNBOOK, 'A password leaked')[0]);
    await expect(run(`psql ${quote(leaked)} -c ''`)).rejects.toThrow('FATAL');
    await hasItsRow();
  });

  it('undo the deletion of a claim', async ({ expect }) => {
    const lasting = { environment: 'production', className: 'no-delay' };
    const setUp = await newReader(stack, 'deleted', expect);
    await setUp.run(`kubectl apply -f - <<< '{ "apiVersion": "infra.platform.example.com/v1alpha1",
      "kind": "DatabaseClass", "metadata": { "name": "no-delay" }, "spec": { "deletionDelay": "0s" } }'`);
    const { run, applyClaim, secret, reaches, hasItsRow } = await onCall('deleted', expect, lasting);
    const [keep, unprotect] = commands(RUNBOOK, 'DeletionProtected');
    const password = await secret('password');
    async function deleteProtected() {
      await applyClaim({ deletionProtection: true });
      await reaches('Ready', 'True');
      await expect.poll(() => run('kubectl delete databaseclaim orders --wait=false'), OFTEN).toContain('deleted');
      await reaches('Stalled', 'DeletionProtected');
    }

    // With the policy, a protected claim cannot be deleted at all.
    await run('kubectl delete validatingadmissionpolicybinding protect-claims.infra.platform.example.com');
    await deleteProtected();
    await run(keep);
    await deleteProtected();
    expect(await secret('password')).toBe(password);
    await run(`${unprotect}kubectl wait databaseclaim orders --for delete --timeout 90s`);

    await applyClaim();
    await reaches('Stalled', 'FinalSnapshotExists');
    await run(commands(RUNBOOK, 'FinalSnapshotExists')[0]);
    await reaches('Ready', 'True');
    await hasItsRow();
  });

  it('look into an alert, recover what is lost, and offboard the tenant', async ({ expect }) => {
    const { run, field, secret, sql, reaches, hasItsRow } = await onCall('shop', expect);
    await run(`CLUSTER=orders-database
      kubectl apply -f deploy/examples/postgres-cluster.yaml
      kubectl wait postgrescluster "$CLUSTER" -n production --for condition=Stalled --timeout 60s`);
    for (const command of commands(ALERTS).filter((code) => !code.startsWith('aws '))) {
      await run(command.includes('$CLUSTER') ? `(NS=production\n${command})` : command);
    }
    for (const query of blocks('sql', ALERTS)) await sql(query);
    await expect.poll(() => field('.status.storageGB'), OFTEN).toBe('40');
    await run('kubectl wait databasesnapshots --all --for condition=Ready --timeout 90s');
    for (const reason of ['I deleted it', 'ReplicaUnhealthy', 'RollbackRefused', 'DatabaseUnhealthy', 'Policy']) {
      await run(commands(RUNBOOK, reason)[0]);
    }

    const password = await secret('password');
    await run(['kubectl delete secret orders-credentials\n', ...commands(LOSSES, 'A Secret')].join(''));
    expect(await secret('password')).toBe(password);
    expect(await run(commands(LOSSES, "Read a claim's Vault record")[0])).toContain(password);
    await run('vault kv metadata delete "secret/chandler/local/claims/$NS/db.$CLAIM"');
    await run(commands(LOSSES, 'One Vault record')[0]);
    await expect.poll(() => run(commands(LOSSES, 'One Vault record')[1]), OFTEN).toContain('Rebuilt');
    expect(await secret('password')).toBe(password);

    const [listVersions, rollBack] = commands(RUNBOOK, 'RecordDamaged');
    const reconcile = 'kubectl annotate databaseclaim orders --overwrite infra.platform.example.com/rotate=$RANDOM';
    await run(listVersions);
    const { data } = JSON.parse(await run('vault kv put -format=json "$RECORD" format=damaged'));
    await run(reconcile);
    await reaches('Stalled', 'RecordDamaged');
    await run(`VERSION=${data.version - 1}\n${rollBack}${reconcile}`);
    await expect.poll(() => secret('password'), OFTEN).not.toBe(password);
    await hasItsRow();

    const [holders, identify, takeOver] = commands(guide('replace-a-cluster'));
    await run(`kubectl annotate databaseclaim orders infra.platform.example.com/deletion-policy=Retain`);
    expect(await run(identify + takeOver + holders)).toMatch(/^shop +orders +True$/m);

    await run('kubectl delete databasesnapshots,databaseclaims --all');
    const operator = 'source "$(dirname "$KUBECACHEDIR")/operator-env"; CHANDLER_INSTALLATION=local';
    const offboard = commands(guide('offboard-a-tenant'))[0].replace('team-shop', 'shop');
    expect(await run(`${operator}\n${offboard}`)).toContain('archive the record of orders');
  });

  it('hurry a change, rotate a password, and delete a database without a snapshot', async ({ expect }) => {
    const { run, field, secret, reaches, rds } = await onCall('hurry', expect);
    const password = await secret('password');
    await run(commands(RUNBOOK, 'ResetNeedsDowntime')[0] + commands(RUNBOOK, 'AccessRefused')[0]);
    expect(await field('.spec.applyImmediately')).toBe('true');
    await expect.poll(() => secret('password'), OFTEN).not.toBe(password);

    await expect.poll(() => rds('StopDBInstance'), OFTEN).toContain('stopping');
    await expect.poll(() => field('.status.awsStatus'), OFTEN).toBe('stopped');
    await run('kubectl delete databaseclaim orders --wait=false');
    await reaches('Stalled', 'FinalSnapshotImpossible');
    await run(
      `${commands(RUNBOOK, 'FinalSnapshotImpossible')[0]}kubectl wait databaseclaim orders --for delete --timeout 90s`,
    );
  });

  it('name a lost Vault in the marker of a new one, with or without a marker', async ({ expect }) => {
    const { run } = await newReader(stack, 'new-vault', expect);
    const [accept] = commands(RUNBOOK, 'VaultNotRestored');
    for (const id of ['first', 'second']) await run(`INSTALLATION=rehearsal VAULT_ID=${id}\n${accept}`);
    const marker = JSON.parse(await run('vault kv get -format=json secret/chandler/rehearsal/installation'));
    expect(marker.data.data).toEqual({ id: 'first', formerIds: 'second' });
  });

  it('add a tenant, who may then deploy claims in that namespace and no other', async ({ expect }) => {
    const { run } = await newReader(stack, 'default', expect);
    await run(commands(guide('add-a-tenant'), 'Without Argo CD')[0]);
    const mayDeployIn = (namespace) =>
      run(`kubectl auth can-i create databaseclaims -n ${namespace} --as dev --as-group billing-developers || true`);
    await expect.poll(() => mayDeployIn('team-billing'), OFTEN).toBe('yes\n');
    expect(await mayDeployIn('default')).toBe('no\n');
  });

  it('write classes', async ({ expect }) => {
    const { follow, run } = await newReader(stack, 'classes', expect);
    for (const name of ['database-classes', 'scheduled-work', 'tune-databases', 'aurora', 'shared-servers']) {
      await follow(guide(name));
    }

    const [forget] = commands(guide('database-classes'), 'Quotas');
    await run(`kubectl annotate databaseclaim reports infra.platform.example.com/deletion-policy=Retain
      kubectl delete databaseclaim reports
      INSTALLATION=local NS=classes CLAIM=reports`);
    await run(`ROLE_ARN=arn:aws:iam::123456789012:role/renamed
      ${commands(guide('database-classes'), 'Change or remove a class')[0]}${forget}`);
    expect(await run('cat reports-record.json')).toContain('role/renamed');
    await expect(run('vault kv get "$RECORD"')).rejects.toThrow('No value found');
  });

  it('copy manifests that the API server accepts', async ({ expect }) => {
    const { run } = await newReader(stack, 'manifests', expect);
    const pages = [
      RUNBOOK,
      ...readdirSync(inRepository('docs/how-to/platform')).map((file) => guide(file.slice(0, -3))),
    ];
    const manifests = pages.flatMap((page) => blocks('yaml', page)).filter((code) => /^apiVersion:/m.test(code));
    expect(manifests.length).toBeGreaterThan(10);
    // Elsewhere, so that none is taken for a change to another test's claim.
    for (const manifest of manifests.map((code) => code.replaceAll('namespace: shop', 'namespace: manifests'))) {
      await run(`kubectl apply --dry-run=server -f - <<< ${quote(manifest)}`);
    }
  });

  it.for([
    ['getting-started/install.md', 'deploy/chart', 'deploy/chart/examples/values.yaml'],
    [guide('monitoring'), 'deploy/chart', 'deploy/chart/examples/values.yaml'],
    ['reference/environment-variables.md', 'deploy/chart', 'deploy/chart/examples/values.yaml'],
    [guide('argocd'), 'argocd/root', 'argocd/environments/staging/root.yaml'],
    [guide('add-a-tenant'), 'argocd/root', 'argocd/environments/staging/root.yaml'],
  ])('copy values from %s that the chart accepts', async ([page, chart, base], { expect }) => {
    const values = blocks('yaml', page).filter((code) => !/^(nameReference|apiVersion):/m.test(code));
    expect(values).not.toEqual([]);
    for (const code of values) {
      const render = `helm template ${chart} --kube-version 1.30.0 --values ${base} --values - <<< ${quote(code)}`;
      expect(await runProgram('bash', ['-c', render], { cwd: inRepository('.') })).toContain('kind:');
    }
  });
});
