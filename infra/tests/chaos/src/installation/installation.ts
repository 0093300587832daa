import { setTimeout as sleep } from 'node:timers/promises';
import { startLocalCloud, type LocalCloud } from '@chandler/local-cloud';
import {
  startControlPlane,
  startRecordedRedis,
  startSpanReceiver,
  startVault,
  type ControlPlane,
  type RecordedRedis,
  type SpanReceiver,
  type Vault,
} from '@chandler/testing';
import { Network } from './network.ts';
import { Replicas, REPOSITORY, SERVICES } from './replicas.ts';
import { measureSlowness } from './slowness.ts';

export const INSTALLATION = 'chaos';
/** Each is also the name of a tenant's namespace and class. */
export const REGIONS = ['us-test-1', 'us-test-2', 'us-test-3', 'us-test-4', 'us-test-5'];
/** Hundreds of engines would not fit a small machine, so they run only here. */
export const REGION_WITH_ENGINES = 'us-real-1';
export const CALL_TIMEOUT_MS = 3000;

/** The defaults, shortened so that a fault of a few seconds outlasts them. */
const TIMES_MS = {
  CHANDLER_LEASE_DURATION: 4000,
  CHANDLER_CALL_TIMEOUT: CALL_TIMEOUT_MS,
  CHANDLER_AWS_REQUEST_LIFETIME: 4 * CALL_TIMEOUT_MS,
  CHANDLER_SWEEP_INTERVAL: 12_000,
  CHANDLER_BACKOFF_MIN: 500,
  CHANDLER_BACKOFF_MAX: 4000,
  CHANDLER_JOB_LOCK: 3000,
};

const SETTINGS = {
  CHANDLER_INSTALLATION: INSTALLATION,
  CHANDLER_LOG_LEVEL: 'debug',
  CHANDLER_AWS_SHARE: '1',
  OTEL_BSP_SCHEDULE_DELAY: '1000',
};

export interface Installation {
  cluster: ControlPlane;
  vault: Vault;
  cloud: LocalCloud;
  redis: RecordedRedis;
  spans: SpanReceiver;
  network: Network;
  replicas: Replicas;
  /** What every time is multiplied by. */
  slowness: number;
  pause: (ms: number) => Promise<void>;
}

/** Three replicas of each operator and two workers, with all that they talk to. */
export async function install(stack: AsyncDisposableStack, bundles?: Record<string, string>): Promise<Installation> {
  const slowness = measureSlowness();
  const crds = [`${REPOSITORY}/deploy/crds`];
  // With no node, Pods would only be load.
  const controllerManager = ['garbage-collector-controller', 'namespace-controller'];
  const cluster = stack.use(await startControlPlane({ crds, controllerManager }));
  const vault = stack.use(await startVault());
  const cloud = stack.use(
    await startLocalCloud({
      engines: [REGION_WITH_ENGINES],
      transitionMs: 400,
      quotas: { instances: 1000, snapshots: 1000 },
      storageLimit: { changes: 100, hours: 1 },
    }),
  );
  const redis = await startRecordedRedis(stack);
  const spans = stack.use(await startSpanReceiver());
  await cluster.namespace('platform-system');
  await cluster.apply([`${REPOSITORY}/deploy/rbac`]);

  const network = new Network();
  const server = await network.connect('kubernetes', cluster, stack);
  const env = {
    ...SETTINGS,
    ...Object.fromEntries(Object.entries(TIMES_MS).map(([name, ms]) => [name, `${ms * slowness}ms`])),
    ...cloud.env,
    ...spans.env,
    AWS_ENDPOINT_URL: await network.connect('aws', { url: cloud.url }, stack),
    VAULT_ADDR: await network.connect('vault', vault, stack),
    VAULT_TOKEN: vault.token,
    REDIS_URL: redis.url,
    CHANDLER_DATABASE_CA_FILE: cloud.caFile,
  };
  const replicas = stack.use(new Replicas({ cluster, server, env, bundles }));
  const { claims, websites, worker } = SERVICES;
  const services = [claims, claims, claims, websites, websites, websites, worker, worker];
  await Promise.all(services.map((service) => replicas.start(service)));
  return { cluster, vault, cloud, redis, spans, network, replicas, slowness, pause: (ms) => sleep(ms * slowness) };
}
