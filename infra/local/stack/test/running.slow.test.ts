import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { OPERATORS } from '../src/operators.ts';
import { inRepository } from '../src/repository.ts';
import { npmStart } from './terminal.ts';

describe('two stacks at once', () => {
  let first, second;
  const inShell = (stack, ...lines) => stack.paste([stack.commands()[0], ...lines]);

  beforeAll(async () => {
    [first, second] = await Promise.all([npmStart(), npmStart()]);
    await Promise.all([first, second].map((stack) => stack.prints('Ctrl-C stops')));
  });
  afterAll(() => Promise.all([first, second].map((stack) => stack?.[Symbol.asyncDispose]())));

  it('show the claim going from Provisioning to Ready, the login, and why the Website waits', () => {
    for (const stack of [first, second]) {
      expect(stack.output()).toMatch(/test-db +Provisioning.*test-db +Ready.*psql +Logged in as \w+ on PostgreSQL/s);
      expect(stack.output()).toMatch(/hello-ceytech +Progressing: .*no node/);
    }
  });

  it('print commands that log in from a clean shell, each to a database of its own', async () => {
    for (const stack of [first, second]) {
      const printed = await stack.paste(stack.commands(), 'create table mine (); select 6 * 7 as answer;');
      expect(printed).toMatch(/test-db .*Ready.*hello-ceytech.*CREATE TABLE.*answer.*42/s);
    }
  });

  it("give a shell Vault, and leave it the user's own node, python and openssl", async () => {
    expect(await inShell(first, 'vault kv list secret')).toContain('Keys');
    const which = 'command -v node python3 openssl || true';
    expect(await inShell(first, which)).toBe(await first.paste([which]));
  });

  it('lend their Vault and cloud to an operator of another cluster', async () => {
    const source = first.commands()[0].replace(/env'$/, "operator-env'");
    const urls = (await first.paste([source, 'echo "$VAULT_ADDR $AWS_ENDPOINT_URL"'])).trim().split(' ');
    expect(urls).toEqual([/^Vault +(\S+)/m, /^Local cloud +(\S+)/m].map((line) => line.exec(first.output())[1]));
  });

  it('give the example SimplePod its Pod', async () => {
    await expect.poll(() => inShell(first, 'kubectl get pods'), { interval: 500 }).toContain('simplepod-sample');
  });

  it('print no token or password', async () => {
    const secrets = await inShell(
      first,
      'echo "$VAULT_TOKEN"',
      `kubectl config view --raw -o jsonpath='{.users[0].user.token}{"\\n"}'`,
      `kubectl get secret test-db-credentials -o jsonpath='{.data.password}' | base64 -d`,
    );
    expect(secrets.split('\n').map((secret) => first.output().includes(secret))).toEqual([false, false, false]);
  });

  it('have a worker, which rotates a credential on request', async () => {
    const user = () => inShell(first, `kubectl get secret test-db-credentials -o jsonpath='{.data.username}'`);
    const before = await user();
    await inShell(first, 'kubectl annotate databaseclaim test-db infra.platform.example.com/rotate=now');
    await expect.poll(user, { interval: 500 }).not.toBe(before);
    expect(await first.paste(first.commands(), 'select count(*) + 42 from mine')).toContain('42');
  });

  it("have a preview class, on which the README's branch gets the rows of the example claim", async () => {
    const readme = await readFile(inRepository('README.md'), 'utf8');
    const lines = /```sh\n(kubectl apply -f deploy\/examples\/previews\n.*?)\n```/s.exec(readme)[1].split('\n');
    const [source] = first.commands();
    const printed = await first.paste(
      [source, `cd '${inRepository()}'`, ...lines],
      'select count(*) + 42 as answer, current_database() from mine',
    );
    expect(printed).toMatch(/answer.*42 \| (?!app\b)/s);
    await inShell(first, 'kubectl wait --for=condition=Ready --timeout=60s databaseaccess/reports');
  });

  it('restore the rows that were written before a moment', async () => {
    const sql = (text, claim = 'test-db') =>
      second.paste(
        second.commands().map((line) => line.replaceAll('test-db', claim)),
        text,
      );
    await sql('insert into mine default values');
    const time = new Date().toISOString();
    const spec = JSON.parse(await inShell(second, `kubectl get databaseclaim test-db -o jsonpath='{.spec}'`));
    const manifest = {
      apiVersion: 'infra.platform.example.com/v1alpha1',
      kind: 'DatabaseClaim',
      metadata: { name: 'copy' },
      spec: { ...spec, restoreFrom: { claim: 'test-db', time } },
    };
    await inShell(
      second,
      `echo '${JSON.stringify(manifest)}' | kubectl apply -f -`,
      'kubectl wait --for=condition=Ready --timeout=90s databaseclaim/copy',
    );
    expect(await sql("select 'rows: ' || count(*) from mine", 'copy')).toContain('rows: 1');
  });

  it("say where each service's log and metrics are", async () => {
    const places = [...first.output().matchAll(/ {2}log +(.*)\n {2}metrics +(.*)/g)];
    expect(places).toHaveLength(OPERATORS.length);
    for (const [, log, metrics] of places) {
      expect(await readFile(log, 'utf8')).toContain('"level":"info"');
      expect(await (await fetch(metrics)).text()).toContain('process_resident_memory_bytes');
    }
  });

  it('refuse the deletion of a protected claim', async () => {
    await inShell(first, `kubectl patch databaseclaim test-db --type=merge -p '{"spec":{"deletionProtection":true}}'`);
    const deletion = (flag) => inShell(first, `kubectl delete databaseclaim test-db ${flag} 2>&1 || true`);
    // The API server loads a new policy in the background.
    await expect.poll(() => deletion('--dry-run=server')).toContain('This claim is protected');
    expect(await deletion('--wait=false')).toContain('This claim is protected');
  });

  describe("follow the runbook's steps for a production claim", () => {
    const manifest = {
      apiVersion: 'infra.platform.example.com/v1alpha1',
      kind: 'DatabaseClaim',
      metadata: { name: 'orders' },
      spec: { engine: 'postgres', storageGB: 20, environment: 'production' },
    };
    const claim = (verb, rest = '') => inShell(second, `kubectl ${verb} databaseclaim orders ${rest}`);
    const until = (condition) => claim('wait', `--for='${condition}' --timeout=100s`);
    const uri = (secret = 'orders-credentials') =>
      inShell(second, `kubectl get secret ${secret} -o jsonpath='{.data.uri}' | base64 -d`);
    const sql = async (text, to = undefined) =>
      (await inShell(second, `psql '${to ?? (await uri())}' -XAtqc "${text}"`)).trim();
    const rollback = (fields) => claim('patch', `--type=merge -p '${JSON.stringify({ spec: { rollback: fields } })}'`);
    async function apply() {
      await inShell(second, `echo '${JSON.stringify(manifest)}' | kubectl apply -f -`);
      await until('condition=Ready');
    }

    it('after "I deleted it"', async () => {
      await apply();
      await sql('create table orders as select 1 as id');
      const before = await uri();
      await claim('delete', '--cascade=foreground');

      await apply();
      expect([await uri(), await sql('select id from orders')]).toEqual([before, '1']);
    });

    it('after "I need 14:00 back"', async () => {
      const time = await sql(`select to_json(now() at time zone 'utc') #>> '{}' || 'Z'`);
      // AWS restores to a whole second, so the mistake comes in a later one.
      const goodUntil = Math.ceil(Date.parse(time) / 1000) * 1000;
      await expect.poll(Date.now).toBeGreaterThan(goodUntil);
      await sql('delete from orders');

      await rollback({ time: new Date(goodUntil).toISOString() });
      await until('jsonpath={.status.rollback.phase}=Ready');
      expect(await sql('select id from orders', await uri('orders-rollback-credentials'))).toBe('1');
      await rollback({ switch: true });
      await expect.poll(() => sql('select id from orders').catch(String), { interval: 500 }).toBe('1');
    });

    it('after "a password leaked"', async () => {
      const leaked = await uri();
      await claim('annotate', 'infra.platform.example.com/leaked=today');
      await until('jsonpath={.status.rotation.leakAnswered}=today');

      await expect(sql('select 1', leaked)).rejects.toThrow('password authentication failed');
      expect(await sql('select id from orders')).toBe('1');
    });
  });

  it('leave nothing after Ctrl-C, which does not disturb the other', async () => {
    expect(await first.leftovers()).not.toEqual([]);
    first.signalGroup('SIGINT');
    await first.closed;
    expect(first.output()).toMatch(/Stopped\n$/);
    expect(await first.leftovers()).toEqual([]);
    expect(await second.paste(second.commands(), 'select 6 * 7')).toContain('42');
  });

  it('name a part that dies, show the end of its output without its keys, and stop the rest', async () => {
    const token = (await inShell(second, 'echo "$VAULT_TOKEN"')).trim();
    process.kill((await second.running('vault\0server')).id, 'SIGKILL');
    expect(await second.closed).toBe(1);
    expect(second.output()).toMatch(/vault died \(SIGKILL\)\. The end of its output:\n.*\S.*Stopping/s);
    expect(second.output()).not.toContain(token);
    expect(await second.leftovers()).toEqual([]);
  });

  it("never touched the user's own settings", async () => {
    for (const { user } of [first, second]) {
      expect(await user.home()).toEqual(user.homeAtFirst);
      expect(user.visits).toEqual([]);
    }
  });
});
