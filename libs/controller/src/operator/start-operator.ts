import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import {
  createKubeClient,
  type Connection,
  type Kind,
  type KubeClient,
  type KubeObject,
  type Live,
  type ObjectRef,
} from '@chandler/kube';
import { createMetrics, type Logger, type Meter } from '@chandler/telemetry';
import { Caches } from '../cache/caches.ts';
import { Store } from '../cache/store.ts';
import { keepCurrent } from '../cache/watch-loop.ts';
import { leaseNameOf, type Operator } from '../definition.ts';
import { campaign } from '../leadership/election.ts';
import type { Tenure } from '../leadership/tenure.ts';
import { runnerFor } from '../reconcile/controller-runner.ts';
import { nameOf } from '../reconcile/triggers.ts';
import type { Host } from './extension.ts';
import { serveProbes } from './probe-server.ts';
import type { Running } from './run-process.ts';
import type { OperatorSettings } from './settings.ts';

/** One unbroken spell as leader. Services are made anew for each, because another leader may have acted in between. */
export interface Term {
  /** Aborts when the spell ends. */
  readonly signal: AbortSignal;
  /** Throws once the lease may have lapsed. Call it right before each write outside Kubernetes. */
  assertLeading: () => void;
  /**
   * Reconciles an object because something changed outside the cluster. With `ahead` it goes before the other waiting
   * objects of its namespace: use that when something that an earlier reconcile began has finished.
   */
  enqueue: (kind: Kind, ref: ObjectRef, how?: { ahead: boolean }) => void;
  /** The cached objects of a kind that one of the controllers is for. */
  objects: <T extends KubeObject>(kind: Kind<T>) => Live<T>[];
  /** One of them. */
  object: <T extends KubeObject>(kind: Kind<T>, ref: ObjectRef) => Live<T> | undefined;
  /** Reads from the API server. The operator must declare the kind in its `reads`. */
  fetch: <T extends KubeObject>(kind: Kind<T>, ref: ObjectRef) => Promise<Live<T> | undefined>;
  readonly log: Logger;
  /** It outlives the term: remove observable callbacks when `signal` aborts. */
  readonly meter: Meter;
}

export interface StartOptions<Services> {
  connection: Connection;
  settings: OperatorSettings;
  log: Logger;
  services: (term: Term) => Services;
  /** Holds the settings of the webhooks. By default the process's environment. */
  env?: NodeJS.ProcessEnv;
}

/** Fills the caches, then leads whenever it can. Disposal drains the reconciles under way and releases the lease. */
export async function startOperator<Services>(
  operator: Operator<Services>,
  { connection, settings, log, services, env = process.env }: StartOptions<Services>,
): Promise<Running> {
  const metrics = createMetrics();
  const { meter } = metrics;
  const requests = meter.createCounter('rest_client_requests_total', { description: 'Requests to the API server' });
  const newClient = (beforeWrite?: () => void): KubeClient =>
    createKubeClient({
      connection,
      fieldManager: operator.name,
      beforeWrite,
      onRequest({ code, method, host }) {
        requests.add(1, { code: String(code ?? '<error>'), method, host });
      },
    });

  refuseNamesakes(operator);
  const caches = new Caches(operator.name);
  const parts = { operatorName: operator.name, caches, settings, meter, log };
  const runners = operator.controllers.map((controller) => runnerFor(controller, parts));
  const stopping = new AbortController();
  const stopped = new AbortController();
  setMaxListeners(0, stopped.signal);
  let filled = false;

  await using starting = new AsyncDisposableStack();
  const watching = starting.use(newClient());
  starting.defer(() => {
    stopped.abort();
  });
  const follow: Host['follow'] = (kind, { name, namespace }, changed) => {
    const store = new Store();
    store.subscribe(changed);
    const filter = { namespace, fieldSelector: `metadata.name=${name}` };
    void keepCurrent({ kube: watching, kind, store, filter, signal: stopped.signal, log });
  };
  const webhooks = starting.use(
    await operator.webhooks?.start({ ...parts, env, cachedKinds: caches.kinds(), kube: watching, follow }),
  );

  function unready(): string | undefined {
    if (stopping.signal.aborted) return 'shutting down';
    return filled || webhooks?.feedsCaches ? webhooks?.unready() : 'the caches are not filled yet';
  }
  const probes = await serveProbes(settings.CHANDLER_LISTEN, {
    metrics,
    healthz: () => (runners.some((runner) => runner.stuck()) ? 'a reconcile is ignoring its deadline' : undefined),
    readyz: unready,
  });
  const started = starting.move();

  async function lead(tenure: Tenure): Promise<void> {
    const { signal } = tenure;
    const assertLeading = tenure.assertHeld.bind(tenure);
    await using kube = newClient(assertLeading);
    const enqueue: Term['enqueue'] = (kind, ref, how) => {
      for (const runner of runners) {
        if (runner.controller.for !== kind) continue;
        if (how?.ahead) runner.enqueueAhead(ref);
        else runner.enqueue(ref);
      }
    };
    const storeOf = <T extends KubeObject>(kind: Kind<T>): Store<T> =>
      caches.storeFor(kind, { labelSelector: operator.controllers.find((each) => each.for === kind)?.labelSelector });
    const objects: Term['objects'] = (kind) => storeOf(kind).list();
    const object: Term['object'] = (kind, ref) => storeOf(kind).get(ref);
    const fetch: Term['fetch'] = (kind, ref) => kube.get(kind, ref, { signal });
    const made = services({ signal, assertLeading, enqueue, objects, object, fetch, log, meter });
    const running = runners.map((runner) => runner.start({ kube, services: made, signal }));

    const ending = AbortSignal.any([signal, stopping.signal]);
    await Promise.all([aborted(ending), webhooks?.lead({ kube, signal: ending })]);
    const drained = Promise.all(running.map((controller) => controller[Symbol.asyncDispose]()));
    const timer = setTimeout(() => {
      tenure.end('the reconciles under way did not finish in time');
    }, settings.CHANDLER_DRAIN_TIMEOUT);
    // Code that ignores its signal may delay the next term, but not the exit.
    await Promise.race([drained, Promise.all([aborted(signal), aborted(stopping.signal)])]);
    clearTimeout(timer);
  }

  async function run(): Promise<void> {
    await using electing = newClient();
    try {
      const { CHANDLER_WATCH_NAMESPACES: namespaces, CHANDLER_WATCH_NAMESPACE_SELECTOR: selector } = settings;
      await Promise.race([
        caches.start({ kube: watching, namespaces, selector, signal: stopped.signal, log }),
        aborted(stopping.signal),
      ]);
      filled = true;
      await campaign({
        kube: electing,
        lease: { name: leaseNameOf(operator), namespace: settings.CHANDLER_NAMESPACE },
        identity: `${hostname()}_${randomUUID()}`,
        durationMs: settings.CHANDLER_LEASE_DURATION,
        stopping: stopping.signal,
        log,
        meter,
        lead,
      });
    } finally {
      stopping.abort();
      probes.close().closeAllConnections();
      await started.disposeAsync();
    }
  }

  const finished = run();
  return {
    finished,
    [Symbol.asyncDispose]() {
      stopping.abort();
      return finished;
    },
  };
}

/** They would share their metrics, indexes and finalizer. */
function refuseNamesakes({ controllers }: Operator): void {
  const names = controllers.map((controller) => `${controller.for.apiVersion} ${nameOf(controller)}`);
  const twice = controllers.find((_, index) => names.indexOf(String(names[index])) < index);
  if (twice) throw new Error(`two controllers are named ${nameOf(twice)}; give one of them another \`name\``);
}

function aborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    else signal.addEventListener('abort', resolve, { once: true });
  });
}
