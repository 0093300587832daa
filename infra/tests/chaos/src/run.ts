import { DatabaseClaim } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { stillAmiss } from './checks/checks.ts';
import { complete, observe } from './end-state.ts';
import { install, type Installation } from './installation/installation.ts';
import type { Plan } from './plan.ts';
import type { Observed, RunRecord } from './record.ts';
import { storm } from './storm.ts';
import { admitTenants, type Tenants } from './tenants/tenants.ts';

export interface RunOptions {
  say: (line: string) => void;
  /** By service, to run in place of the built ones. */
  bundles?: Record<string, string>;
  /** How long convergence may come no nearer. */
  patienceMs?: number;
}

export interface Run {
  record: RunRecord;
  /** From the healing of the last fault. */
  settledMs: number;
}

/** Plays a plan on an installation of its own, waits for things to settle, and returns what was recorded. */
export async function run(plan: Plan, { say, bundles, patienceMs = 40_000 }: RunOptions): Promise<Run> {
  await using stack = new AsyncDisposableStack();
  const installation = await install(stack, bundles);
  const { cluster, replicas } = installation;
  const tenants = await admitTenants(installation, plan);
  const { claims, applications, stories } = tenants;

  say(`provisioning, with times stretched by ${installation.slowness}`);
  const early = stories.flat().filter(({ at }) => at < 0);
  await Promise.all(early.map(({ act }) => act(new AbortController().signal)));
  const mostlyReady = async (): Promise<boolean> => {
    await installation.pause(1000);
    const all = await cluster.kube.list(DatabaseClaim);
    return all.filter((claim) => findCondition(claim, 'Ready')?.status === 'True').length >= all.length * 0.8;
  };
  await waitFor('most early claims to be Ready', mostlyReady, { timeoutMs: 300_000 });

  const over = new AbortController();
  const writing = applications.map((application) => application.keepWriting(over.signal));
  const healedAt = await storm(installation, plan.faults, stories, say).finally(() => {
    over.abort();
  });
  await Promise.all(writing);
  const seen = await settle(installation, tenants, { say, patienceMs });
  const settledMs = Date.now() - healedAt;

  await Promise.all([...replicas.running].map((replica) => replicas.stop(replica, 'SIGTERM')));
  const end = await complete(installation, tenants, seen);
  return { record: { lives: claims.flatMap((claim) => claim.lives), end, ...recorded(installation) }, settledMs };
}

/** Waits for as long as fewer and fewer things are amiss, so that a slow machine fails nothing and a stuck run ends. */
async function settle(
  installation: Installation,
  tenants: Tenants,
  { say, patienceMs }: Required<Omit<RunOptions, 'bundles'>>,
): Promise<Observed> {
  const lives = tenants.claims.flatMap((claim) => claim.lives);
  let best = { amiss: Infinity, at: 0 };
  for (;;) {
    const end = await waitFor('a look at the cluster', () => observe(installation, tenants));
    const amiss = stillAmiss({ lives, end }).length;
    if (amiss < best.amiss) {
      best = { amiss, at: Date.now() };
      say(`${amiss} things to settle`);
    }
    if (amiss === 0 || Date.now() - best.at > patienceMs * installation.slowness) return end;
    await installation.pause(amiss > 20 ? 3000 : 1000);
  }
}

function recorded({ network, cloud, replicas, spans, redis }: Installation): Omit<RunRecord, 'lives' | 'end'> {
  const { writes } = network;
  const stored = writes.flatMap(({ to, body }) =>
    to === 'vault' ? [...body.matchAll(/"(?:password|nextPassword)":"([^"]{2,})"/g)].map((match) => match[1]) : [],
  );
  const sent = cloud.calls.map(({ params }) => params.MasterUserPassword ?? params.AuthToken);
  const objects = writes.filter(({ to, path }) => to === 'kubernetes' && !path.includes('/secrets/'));
  return {
    writes,
    awsWrites: cloud.calls.filter(({ write, error }) => write && !error),
    crashes: replicas.crashes,
    confidential: [...new Set([...network.tokens, ...stored, ...sent])].filter((value) => typeof value === 'string'),
    published: {
      log: [...replicas.logs].flatMap(([name, text]) => text.split('\n').map((line) => `${name} ${line}`)),
      event: objects.filter(({ path }) => path.includes('/events/')).map(({ body }) => body),
      status: objects.filter(({ path }) => !path.includes('/events/')).map(({ body }) => body),
      span: spans.exports,
      metric: replicas.metrics,
      job: [...redis.commands],
    },
  };
}
