import { connectionFromKubeconfig, findCondition, KubeEvent } from '@chandler/kube';
import { reservePort, waitFor } from '@chandler/processes';
import { crdFor } from '@chandler/schema';
import { createLogger } from '@chandler/telemetry';
import {
  serviceAccountKubeconfig,
  startControlPlane,
  startFaultProxy,
  type ControlPlane,
  type Exchange,
} from '@chandler/testing';
import { afterAll, beforeAll, test } from 'vitest';
import { OperatorSettings, rbacFor, readSettings, startOperator, type Controller } from '../src/index.ts';
import { ready, widgetKind } from './widget.ts';

export const isWatch = (plural: string) => (exchange: Exchange) =>
  new RegExp(`/${plural}\\?watch=true`).test(exchange.path);
export const isListing = (plural: string) => (exchange: Exchange) =>
  new RegExp(`/${plural}\\?.*limit=500`).test(exchange.path);
export const isWrite = ({ method, path }: Exchange) => method !== 'GET' && !path.includes('/leases');

/** A `test` whose `rig` is a kind, a namespace and a ServiceAccount of its own, on the file's one control plane. */
export function testsOnOneCluster(count: number) {
  // All installed at the start: the owner-reference admission plugin learns of later kinds only every 30 seconds.
  const groups = Array.from({ length: count }, (_, index) => `t${index}`);
  let cluster: ControlPlane;
  beforeAll(async () => {
    const crds = { apiVersion: 'v1', kind: 'List', items: groups.map((group) => crdFor(widgetKind(group))) };
    cluster = await startControlPlane({ crds: [crds], controllerManager: false });
    await cluster.namespace('platform-system');
  });
  afterAll(() => cluster?.[Symbol.asyncDispose]());

  return test.extend<{ rig: Awaited<ReturnType<typeof rigFor>> }>({
    async rig({ task }, use) {
      const group = groups.shift();
      if (!group) throw new Error(`no kind is left for "${task.name}"; raise the count`);
      await using stack = new AsyncDisposableStack();
      await use(await rigFor(cluster, group, stack));
    },
  });
}

async function rigFor(cluster: ControlPlane, name: string, stack: AsyncDisposableStack) {
  const { kube } = cluster;
  const Widget = widgetKind(name);
  const namespace = await cluster.namespace(name);
  const ref = (name: string) => ({ name, namespace });
  const get = (name: string) => kube.get(Widget, ref(name));
  const create = (name: string, text = '', metadata = {}) =>
    kube.create(Widget, {
      apiVersion: Widget.apiVersion,
      kind: 'Widget',
      metadata: { ...ref(name), ...metadata },
      spec: { text },
    });
  const observed = (name: string) =>
    waitFor(`${name} to be reconciled`, async () => {
      const widget = await get(name);
      return widget.status.observedGeneration === widget.metadata.generation && widget;
    });
  const grant = (operator) =>
    cluster.apply([{ apiVersion: 'v1', kind: 'List', items: rbacFor(operator, 'platform-system') }]);
  let sentinels = 0;

  /** Starts a replica under its generated RBAC, behind a proxy of its own. Its services are its `Term`. */
  async function start(
    controller: Partial<Controller> = {},
    env = {},
    { services = (term) => term, before, rights = grant } = {},
  ) {
    const operator = { name, controllers: [{ for: Widget, reconcile: async () => ready, ...controller }] };
    await rights(operator);
    const proxy = stack.use(await startFaultProxy(cluster));
    before?.(proxy);
    const connection = await connectionFromKubeconfig(await serviceAccountKubeconfig(cluster, name, proxy.url));
    const listen = `127.0.0.1:${await reservePort()}`;
    const settings = readSettings(OperatorSettings, { CHANDLER_LISTEN: listen, CHANDLER_LEASE_DURATION: '1h', ...env });
    const logs = [];
    const log = createLogger(name, 'debug', { write: (line) => logs.push(JSON.parse(line)) });
    const running = await startOperator(operator, { connection, settings, log, services });
    const stop = () => running[Symbol.asyncDispose]();
    stack.defer(() => stop().catch(() => undefined));

    const probe = (path: string) => fetch(`http://${listen}${path}`);
    const metrics = async () => (await probe('/metrics')).text();
    return {
      proxy,
      logs,
      stop,
      probe,
      metrics,
      finished: running.finished,
      leads: async () => /^leader_election_master_status\S* 1$/m.test(await metrics()),
      isReady: () => waitFor('readiness', async () => (await probe('/readyz')).ok),
      watching: (plural: string) =>
        waitFor('a watch', () => proxy.exchanges.some((each) => isWatch(plural)(each) && each.status === 200)),
    };
  }

  return {
    cluster,
    kube,
    name,
    namespace,
    Widget,
    ref,
    get,
    create,
    observed,
    grant,
    start,
    edit: (name: string, text: string) => kube.patch(Widget, ref(name), { spec: { text } }),
    condition: async (name: string, type: string) => findCondition(await get(name), type),
    events: () => kube.list(KubeEvent, { namespace }),
    /** Resolves once the operator has handled an object made now, and so has seen every earlier change to the kind. */
    async sentinel() {
      const name = `sentinel-${++sentinels}`;
      await create(name);
      await observed(name);
    },
  };
}

/** Keeps an operator's watch of ConfigMaps from ever starting. */
export const lagging = (proxy) => proxy.inject({ match: isWatch('configmaps'), before: () => new Promise(() => {}) });
