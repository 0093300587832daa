import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseClaim } from '@chandler/apis';
import type { LocalCloud } from '@chandler/local-cloud';
import { waitFor } from '@chandler/processes';
import { startFaultProxy, type ControlPlane, type FaultProxy, type Service } from '@chandler/testing';
import pLimit from 'p-limit';
import { max, median } from 'simple-statistics';
import { claim, startCloud } from '../cloud.ts';
import { counting, startCluster, upTo, watch, type Watcher } from '../cluster.ts';
import type { Figures, Round } from '../figures.ts';
import { startOperator } from '../pod.ts';
import { memoryMiB } from '../process-use.ts';

const [BUSY, POLITE] = ['team-0', 'team-1'];
const RDS_BUCKET = { burst: 300, perSecond: 12 };
const TRANSITION_MS = 300;
const IDLE_SWEEP_MS = 2000;
/** The snapshot quota is read in one sweep of ten. */
const IDLE_SWEEPS = 11;
/** The lone claims' creates end at moments that are spread evenly over the longest time between two listings. */
const LONE = { count: 10, spreadMs: 5000 };

/** One tenant applies 1,000 claims under RDS's rate limit while another applies a few. Then come lone claims, and then all lie idle. */
export async function claims({ scale }: Round): Promise<Figures> {
  const count = 1000 * scale;

  await using cluster = await startCluster();
  await using aws = await startCloud(cluster, {
    bucket: RDS_BUCKET,
    transitionMs: TRANSITION_MS,
    quotas: { instances: 2 * count + LONE.count },
  });
  const { cloud, vault, env } = aws;
  const start = (more?: Record<string, string>): Promise<Service> =>
    startOperator(cluster, 'database-claim-operator', { ...env, ...more });

  await using busy = await start();
  using watcher = await watch(cluster, DatabaseClaim);
  const figures = await burst(cluster, watcher, cloud, count);
  Object.assign(figures, await lone(cluster, watcher, cloud));
  figures['claims peak MiB'] = memoryMiB(busy, 'VmHWM');
  await busy.stop();

  await using vaultProxy = await startFaultProxy(vault);
  await using stack = new AsyncDisposableStack();
  stack.use(await start({ VAULT_ADDR: vaultProxy.url, CHANDLER_SWEEP_INTERVAL: `${IDLE_SWEEP_MS}ms` }));
  const allowed = Math.max(1, (count - RDS_BUCKET.burst) / RDS_BUCKET.perSecond);
  return { ...figures, 'bucket seconds': allowed, ...(await idle(cloud, vaultProxy, count)) };
}

function readyAt(watcher: Watcher<DatabaseClaim>, { metadata: { namespace, name } }: DatabaseClaim): Promise<number> {
  return watcher.next(
    ({ metadata, status }) => metadata.namespace === namespace && metadata.name === name && status?.phase === 'Ready',
  );
}

async function removePolite({ kube }: ControlPlane): Promise<void> {
  const left = (): Promise<DatabaseClaim[]> => kube.list(DatabaseClaim, { namespace: POLITE });
  for (const { metadata } of await left()) await kube.delete(DatabaseClaim, { namespace: POLITE, name: metadata.name });
  await waitFor('the other claims to go', async () => (await left()).length === 0);
}

/** From AWS finishing a create to Ready, for one claim at a time beside the 1,000. */
async function lone(cluster: ControlPlane, watcher: Watcher<DatabaseClaim>, cloud: LocalCloud): Promise<Figures> {
  const [began, firstCall] = [performance.now(), cloud.calls.length];
  const waits = [];
  for (const n of upTo(LONE.count)) {
    const [one, before] = [claim(POLITE, 1_000_000 + n), cloud.calls.length];
    const finish = cloud.region().hold();
    const ready = readyAt(watcher, one);
    await cluster.kube.create(DatabaseClaim, one);
    await waitFor('the create', () => cloud.calls.slice(before).some(({ action }) => action === 'CreateDBInstance'));
    await sleep(TRANSITION_MS + (n * LONE.spreadMs) / LONE.count);
    finish();
    const finished = performance.now();
    waits.push(((await ready) - finished) / 1000);
  }
  const callsPerSecond = ((cloud.calls.length - firstCall) * 1000) / (performance.now() - began);
  await removePolite(cluster);
  return {
    'finished to Ready seconds': median(waits),
    'slowest finished to Ready seconds': max(waits),
    'lone claim AWS calls a second': callsPerSecond,
  };
}

async function burst(
  cluster: ControlPlane,
  watcher: Watcher<DatabaseClaim>,
  cloud: LocalCloud,
  count: number,
): Promise<Figures> {
  const { kube } = cluster;
  let polite = 0;
  async function timeOne(): Promise<number> {
    const one = claim(POLITE, polite++);
    const ready = readyAt(watcher, one);
    const sent = performance.now();
    await kube.create(DatabaseClaim, one);
    return ((await ready) - sent) / 1000;
  }
  const usual = [await timeOne(), await timeOne(), await timeOne()];

  const [began, firstCall] = [performance.now(), cloud.calls.length];
  const run: { ended?: number } = {};
  const allReady = watcher
    .next(counting(count, ({ metadata, status }) => metadata.namespace === BUSY && status?.phase === 'Ready'))
    .then((at) => (run.ended = at));
  const applied = pLimit(16).map(upTo(count), (n) => kube.create(DatabaseClaim, claim(BUSY, n)));
  const meanwhile = [];
  while (run.ended === undefined) meanwhile.push(await timeOne());
  await applied;
  const calls = cloud.calls.slice(firstCall);

  await removePolite(cluster);
  return {
    'claims seconds': ((await allReady) - began) / 1000,
    'claims calls': calls.length,
    'claims listing calls': calls.filter(({ action }) => action === 'DescribeDBInstances').length,
    'claims throttled': calls.filter(({ error }) => error === 'Throttling').length,
    'usual claim seconds': median(usual),
    'claim in burst seconds': median(meanwhile),
    'slowest claim in burst seconds': max(meanwhile),
  };
}

async function idle(cloud: LocalCloud, vault: FaultProxy, count: number): Promise<Figures> {
  await waitFor('every record to be read', () => new Set(vault.exchanges.map(({ path }) => path)).size >= count);
  await sleep(IDLE_SWEEP_MS);
  const [firstCall, vaultCalls] = [cloud.calls.length, vault.exchanges.length];
  const sweepStarts = (): number[] =>
    cloud.calls
      .slice(firstCall)
      .flatMap(({ action, params }, place) =>
        action === 'DescribeDBInstances' && !params.Marker && !params.Filters ? place : [],
      );
  await waitFor('the sweeps', () => sweepStarts().length > IDLE_SWEEPS);
  const starts = sweepStarts();
  return {
    'most AWS calls in an idle sweep': max(starts.slice(1).map((start, n) => start - Number(starts[n]))),
    'Vault calls in idle sweeps': vault.exchanges.length - vaultCalls,
  };
}
