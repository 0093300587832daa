import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseClaim } from '@chandler/apis';
import { serveProbes, type OperatorSettings, type Running } from '@chandler/controller';
import {
  connectPorts,
  endingsChannelOf,
  impatientRedis,
  installationOf,
  MAX_COPIES,
  patientRedis,
  queueOf,
  type Config,
  type JobData,
  type Neighbours,
  type RedisAddress,
} from '@chandler/databases';
import { createKubeClient, Namespace, type Connection, type KubeClient } from '@chandler/kube';
import { createMetrics, type Logger } from '@chandler/telemetry';
import { Worker } from 'bullmq';
import { databaseWorker } from './index.ts';
import { jobMetrics } from './job-metrics.ts';
import { assertStepOpen, runJob } from './run-job.ts';

export interface WorkerOptions {
  config: Config;
  settings: OperatorSettings;
  connection: Connection;
  address: RedisAddress;
  /** How long a dead worker's job waits before another gets it. */
  lockMs: number;
  log: Logger;
}

/** Serves this cluster's queue beside any number of other workers. Disposal lets the steps under way finish. */
export async function startWorker({
  config,
  settings,
  connection,
  address,
  lockMs,
  log,
}: WorkerOptions): Promise<Running> {
  const { installation } = config;
  const stopping = new AbortController();
  const { signal } = stopping;
  const metrics = createMetrics();
  const { meter } = metrics;
  const redis = impatientRedis(address);
  let worker: Worker<JobData> | undefined;

  // Redis being away is not a reason to restart, nor to hold up a rollout: the claims say that work is waiting.
  const probes = await serveProbes(settings.CHANDLER_LISTEN, {
    metrics,
    healthz: () =>
      worker && !signal.aborted && !worker.isRunning() ? 'the queue is no longer being served' : undefined,
    readyz: () => (worker && !signal.aborted ? undefined : 'not serving the queue'),
  });

  async function run(): Promise<void> {
    await using kube = createKubeClient({ connection, fieldManager: databaseWorker.name });
    const cluster = await clusterOf(kube, signal, log);
    if (!cluster || signal.aborted) return;
    const sharing = { redis, installation, optional: false };
    const installed = installationOf(config, cluster);
    const neighbours: Neighbours = { claim: (ref) => kube.get(DatabaseClaim, ref, { signal }) };
    const surroundings = { sharing, signal, meter, log, neighbours, installation: () => Promise.resolve(installed) };
    const { name, prefix } = queueOf(installation, cluster);
    const parts = {
      config,
      installation: installed,
      kube,
      log,
      stopping: signal,
      announce(job: JobData): void {
        redis.publish(endingsChannelOf(installation), `${name}/${job.namespace}/${job.name}`).catch(() => undefined);
      },
      metrics: jobMetrics(meter),
      ports: connectPorts(config, { assertLeading: assertStepOpen, ...surroundings }),
    };
    worker = new Worker<JobData>(name, (job, token) => runJob(job, token, parts), {
      connection: patientRedis(address),
      prefix,
      concurrency: (settings.CHANDLER_CONCURRENCY ?? 5) + MAX_COPIES,
      lockDuration: lockMs,
      stalledInterval: lockMs,
    });
    worker.on('error', (error) => {
      log.warn({ error }, 'the queue is unavailable');
    });

    await once(signal, 'abort');
    // Closing waits for Redis, which may be gone.
    await Promise.race([worker.close(redis.status !== 'ready'), sleep(settings.CHANDLER_DRAIN_TIMEOUT)]);
  }

  const finished = run().finally(() => probes.close());
  return {
    finished,
    [Symbol.asyncDispose]() {
      stopping.abort();
      return finished;
    },
  };
}

async function clusterOf(kube: KubeClient, signal: AbortSignal, log: Logger): Promise<string | undefined> {
  while (!signal.aborted) {
    try {
      const uid = (await kube.get(Namespace, { name: 'kube-system' }, { signal }))?.metadata.uid;
      if (uid) return uid;
    } catch (error) {
      log.warn({ error }, 'cannot tell which cluster this is');
    }
    await sleep(1000);
  }
  return undefined;
}
