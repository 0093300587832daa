import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { waitFor } from '@chandler/processes';
import { startSpanReceiver } from '@chandler/testing';
import { expect, test } from 'vitest';
import { logsIn } from './sql.ts';
import { startCluster, useWorld } from './world.ts';

let world;
useWorld({ workers: 1 }, (started) => (world = started));

const usernameOf = async (claim) => (await claim.secret()).username;
const snapshotsTaken = (tenant) => tenant.writes().filter(({ Action }) => Action === 'CreateDBSnapshot');

test('with Redis down, provisioning and deletion go on, work waits and says so, and catches up once', async () => {
  await world.stopRedis();
  const tenant = await world.tenant({ secretLogin: 'master' });
  const [claim, doomed] = await Promise.all([tenant.readyClaim(), tenant.readyClaim({}, { name: 'doomed' })]);
  // A Secret that holds the master is rotated at once.
  await tenant.setClass({ rotation: { every: '30d' } });
  expect(await logsIn(await claim.secret())).toBe(true);
  expect((await claim.has('JobsHealthy', 'False', 'QueueUnavailable')).message).toBe(
    'rotate is waiting: Redis cannot be reached',
  );
  await doomed.remove();

  // As if the outage had lasted for three years of a yearly schedule.
  const record = await claim.record();
  const schedules = { yearly: { lastAt: Date.now() - 3 * 366 * 86_400_000, taken: [] } };
  record.resources.primary.features.snapshots = { schedules, requestsServed: [] };
  await claim.store(record);
  await tenant.setClass({
    rotation: { every: '30d' },
    snapshotSchedules: [{ name: 'yearly', cron: '0 0 1 7 *', keep: 5 }],
  });
  await world.startRedis();

  await expect.poll(() => usernameOf(claim)).toBe('chandler_owner');
  await claim.until('catching up', ({ status }) => status.operation === 'schedule yearly');
  const { snapshots: operation } = (await claim.record()).jobs;
  const job = await waitFor('the job', async () => (await world.redis.keys(`*:${operation.id}`))[0]);
  const delay = Number(await world.redis.hget(job, 'delay'));
  expect([delay > 0, delay <= 600_000]).toEqual([true, true]);
  // Its turn comes now, rather than in some minutes.
  await world.redis.zadd(job.replace(operation.id, 'delayed'), 0, operation.id);
  await claim.has('JobsHealthy', 'True', 'Idle');
  expect(snapshotsTaken(tenant)).toHaveLength(1);
});

test('with no worker, the claim says so; one that cannot read Vault says why', async () => {
  await world.workers.pop().stop();
  const claim = await (await world.tenant()).readyClaim({}, { annotations: { [CLAIM_ANNOTATIONS.rotate]: 'now' } });
  await claim.has('JobsHealthy', 'False', 'NoWorker');

  const misconfigured = await world.startWorker({ CHANDLER_VAULT_MOUNT: 'typo' });
  expect((await claim.has('JobsHealthy', 'False', 'JobFailed')).message).toContain('no handler for route');
  await misconfigured.stop();
  expect(await misconfigured.exited).toBe(0);

  await world.startWorker();
  await expect.poll(() => usernameOf(claim)).toBe('chandler_twin');
});

test('a worker that froze before a write does no harm when it thaws', async () => {
  const claim = await (await world.tenant()).readyClaim();
  await claim.rotate();
  const frozen = world.workers.at(-1);
  const reads = ({ method, path }) => method === 'GET' && path.endsWith(claim.vaultPath);
  // The second read of the retiring step is the last check before it locks chandler_owner.
  let seen = 0;
  const freeze = world.workerProxies.vault.inject({
    match: (it) => reads(it) && ++seen === 2,
    after: () => frozen.signal('SIGSTOP'),
  });
  await claim.edit({ rotation: { grace: '1s' } });
  await waitFor('the freeze', () => freeze.hits);

  await world.startWorker();
  await claim.until('retired', ({ status }) => !status.operation && !status.rotation.previousEndsAt);
  const secret = await claim.rotate();
  expect(secret.username).toBe('chandler_owner');
  frozen.signal('SIGCONT');
  await frozen.stop();

  expect(await logsIn(secret)).toBe(true);
});

test("a takeover stops the old cluster's job, and the new cluster finishes the work", async () => {
  await using stack = new AsyncDisposableStack();
  const second = await startCluster(stack, { controllerManager: false });
  const tenant = await world.tenant();
  const old = await tenant.readyClaim({ engine: 'redis' });
  const before = await old.secret();
  const release = tenant.aws.hold();
  await old.annotate(CLAIM_ANNOTATIONS.rotate, 'now');
  await waitFor('the new token', () => tenant.writes().length === 2);

  stack.use(await world.startOperator({ on: second }));
  const annotations = { [CLAIM_ANNOTATIONS.holder]: second.uid };
  const fresh = await (await tenant.in(second)).claim({ engine: 'redis' }, { annotations });
  await fresh.has('Holder', 'True');
  release();
  await fresh.has('JobsHealthy', 'False', 'NoWorker');
  expect(await old.masterPassword()).toBe(before.password);

  stack.use(await world.startWorker({}, second));
  await expect.poll(async () => (await old.secret()).password).not.toBe(before.password);
  expect(tenant.writes().filter((call) => call.AuthToken)).toHaveLength(2);
  expect([await logsIn(before), await logsIn(await fresh.secret())]).toEqual([true, true]);
  world.workers.pop();
});

test('a worker tells the operator when a job ends, so a rotation waits for no further look', async () => {
  const claim = await (await world.tenant()).readyClaim({ rotation: { grace: '1s' } });
  // From now on the operator looks at a claim with a job only every two hours.
  await world.restartOperator({ env: { CHANDLER_SWEEP_INTERVAL: '24h' } });
  await expect.poll(() => world.redis.pubsub('CHANNELS', '*:ended')).toHaveLength(1);
  const before = await claim.secret();

  const after = await claim.rotate();
  await claim.until('retired', ({ status }) => !status.operation && !status.rotation.previousEndsAt);

  expect([await logsIn(before), await logsIn(after)]).toEqual([false, true]);
});

test('the operator and its workers share one AWS budget, and a trace runs from the reconcile into the job', async () => {
  using receiver = await startSpanReceiver();
  // A burst of 30 calls, then 1.2 a second.
  const env = {
    CHANDLER_AWS_SHARE: '0.1',
    CHANDLER_CALL_TIMEOUT: '15s',
    ...receiver.env,
  };
  await Promise.all(world.workers.splice(0).map((worker) => worker.stop()));
  await Promise.all([world.restartOperator({ env }), world.startWorker(env), world.startWorker(env)]);
  const tenant = await world.tenant();
  const claim = await tenant.readyClaim();
  tenant.aws.hold();

  await tenant.snapshot(claim);
  await waitFor('the burst to be spent', () => tenant.calls().length >= 40);

  const calls = tenant.calls();
  expect(calls.length).toBeLessThanOrEqual(30 + 1 + (1.2 * (calls.at(-1).at - calls[0].at + 1000)) / 1000);
  await Promise.all([world.restartOperator(), ...world.workers.splice(0).map((worker) => worker.stop())]);
  const spans = receiver.exports
    .flatMap((body) => JSON.parse(body).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans)
    .flatMap((scope) => scope.spans);
  const named = (id) => spans.find(({ spanId }) => spanId === id);
  const job = named(spans.find(({ name }) => name === 'AWS CreateDBSnapshot').parentSpanId);
  expect([job.name, named(job.parentSpanId).name]).toEqual(['job snapshot', expect.stringMatching(/reconcile/i)]);
  expect(spans.some(({ name, parentSpanId }) => name === 'Vault writing' && parentSpanId === job.parentSpanId)).toBe(
    true,
  );
  expect(JSON.stringify(spans)).not.toContain(await claim.masterPassword());
});
