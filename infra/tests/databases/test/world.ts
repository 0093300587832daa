import { join } from 'node:path';
import { Lease } from '@chandler/kube';
import { startLocalCloud } from '@chandler/local-cloud';
import { waitFor } from '@chandler/processes';
import { startControlPlane, startFaultProxy, startRecordedRedis, startService, startVault } from '@chandler/testing';
import { afterAll, beforeAll, expect } from 'vitest';
import { createTenant } from './tenant.ts';

export const REPO = join(import.meta.dirname, '../../../..');
export const INSTALLATION = 'test';
const LEASE = { namespace: 'platform-system', name: 'database-claim-operator.platform.example.com' };

/** A control plane with the CRDs and the operator's RBAC, and a proxy through which the operator reaches it. */
export async function startCluster(stack, { controllerManager = true } = {}) {
  const cluster = stack.use(await startControlPlane({ crds: [`${REPO}/deploy/crds`], controllerManager }));
  await cluster.namespace('platform-system');
  await cluster.apply([`${REPO}/deploy/rbac`]);
  const uid = await cluster.kubectl('get', 'namespace', 'kube-system', '--output=jsonpath={.metadata.uid}');
  return { ...cluster, uid, proxy: stack.use(await startFaultProxy(cluster)) };
}

/** One installation: a cluster, Vault and the local cloud, with the built operator run under its ServiceAccount. */
export async function startWorld({ cloud: cloudOptions = {}, env = {}, controllerManager = true, workers = 0 } = {}) {
  const stack = new AsyncDisposableStack();
  const [cluster, vault, cloud] = await Promise.all([
    startCluster(stack, { controllerManager }),
    startVault().then((started) => stack.use(started)),
    startLocalCloud({ transitionMs: 150, ...cloudOptions }).then((started) => stack.use(started)),
  ]);
  const vaultProxy = stack.use(await startFaultProxy(vault));
  const cloudProxy = stack.use(await startFaultProxy(cloud));
  const workerProxies = {
    vault: stack.use(await startFaultProxy(vault)),
    cloud: stack.use(await startFaultProxy(cloud)),
  };
  const redis = workers > 0 ? await startRecordedRedis(stack) : undefined;
  const services = [];

  async function startOne(name, on, main, [viaVault, viaCloud], more) {
    const service = await startService(on, {
      main: main ?? `${REPO}/services/${name}/dist/main.js`,
      serviceAccount: name,
      server: on.proxy.url,
      env: {
        ...cloud.env,
        AWS_ENDPOINT_URL: viaCloud.url,
        VAULT_ADDR: viaVault.url,
        VAULT_TOKEN: vault.token,
        REDIS_URL: redis?.url ?? '',
        CHANDLER_INSTALLATION: INSTALLATION,
        CHANDLER_DATABASE_CA_FILE: cloud.caFile,
        CHANDLER_LOG_LEVEL: 'debug',
        CHANDLER_SWEEP_INTERVAL: '1200ms',
        CHANDLER_AWS_SHARE: '1',
        CHANDLER_CALL_TIMEOUT: '5s',
        CHANDLER_AWS_REQUEST_LIFETIME: '6s',
        CHANDLER_BACKOFF_MIN: '100ms',
        CHANDLER_BACKOFF_MAX: '1s',
        CHANDLER_JOB_LOCK: '2s',
        ...env,
        ...more,
      },
    });
    services.push(stack.use(service));
    return service;
  }

  const world = {
    stack,
    cluster,
    vault,
    cloud,
    vaultProxy,
    cloudProxy,
    operator: undefined,

    workerProxies,
    workers: [],
    ...redis?.controls,

    async startWorker(more = {}, on = cluster) {
      const worker = await startOne('database-worker', on, undefined, [workerProxies.vault, workerProxies.cloud], more);
      world.workers.push(worker);
      return worker;
    },

    async startOperator({ on = cluster, standby = false, env: more = {}, main = undefined } = {}) {
      const operator = await startOne('database-claim-operator', on, main, [vaultProxy, cloudProxy], more);
      if (standby) return operator;
      await waitFor('the operator to lead', operator.leads);
      if (on === cluster) world.operator = operator;
      return operator;
    },

    /** Runs `meanwhile` with no operator, then starts a new one. */
    async restartOperator({ signal = 'SIGTERM', meanwhile = undefined, ...options } = {}) {
      await world.operator.stop(signal);
      // It is dead, so its lease need not be waited out.
      if (signal === 'SIGKILL') await cluster.kube.delete(Lease, LEASE);
      await meanwhile?.();
      await world.startOperator(options);
    },

    /** Without engines there is nothing to log in to. */
    classDefaults: cloudOptions.engines === false ? { secretLogin: 'master' } : {},
    tenant: (classSpec = {}, options = {}) => createTenant(world, classSpec, options),
    logs: () => services.map((service) => service.output()).join(''),

    /** Every password that Vault or AWS has heard of must be absent from the logs, the metrics, the cluster and Redis. */
    async expectNoLeaks() {
      const written = [vaultProxy, workerProxies.vault]
        .flatMap(({ exchanges }) => exchanges)
        .flatMap(({ body }) => [...body.matchAll(/"(?:password|nextPassword)":"([^"]{2,})"/g)]);
      const secrets = new Set([vault.token, ...written.map((match) => match[1])]);
      const sent = cluster.proxy.exchanges.filter(({ path }) => !path.includes('/secrets/')).map(({ body }) => body);
      const seen = [world.logs(), await world.operator.metrics(), ...sent, ...(redis?.commands ?? [])].join('\n');
      expect([...secrets].filter((secret) => seen.includes(secret))).toEqual([]);
      expect(world.logs()).not.toMatch(/has a bug| threw"|"level":"fatal"/);
    },

    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
  try {
    await Promise.all([world.startOperator(), ...Array.from({ length: workers }, () => world.startWorker())]);
  } catch (error) {
    await stack.disposeAsync();
    throw error;
  }
  return world;
}

/** Starts a world for the tests of one file, and checks it for leaks at their end. */
export function useWorld(options, started) {
  let world;
  beforeAll(async () => started((world = await startWorld(options))), 600_000);
  afterAll(async () => {
    await using ending = world;
    await ending?.expectNoLeaks();
  }, 600_000);
}
