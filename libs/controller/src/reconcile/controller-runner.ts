import type { KubeClient, Live, ObjectRef } from '@chandler/kube';
import { annotateSpan, describeError, tracedFrom, type Logger, type Meter } from '@chandler/telemetry';
import { overriddenBackoff } from '../backoff.ts';
import type { Caches } from '../cache/caches.ts';
import { Contention } from '../children/contention.ts';
import type { Controller } from '../definition.ts';
import { EventRecorder } from '../events/event-recorder.ts';
import type { OperatorSettings } from '../operator/settings.ts';
import { WorkQueue, type Next } from '../queue/work-queue.ts';
import type { Reconciled } from '../status/outcome.ts';
import { StatusWrites } from '../status/status-writes.ts';
import { contained } from './contained.ts';
import { cacheReader } from './context.ts';
import { controllerMetrics } from './controller-metrics.ts';
import { keepTriggering } from './outside-triggers.ts';
import { reconcileOnce, type Machinery, type Result } from './reconcile-once.ts';
import { indexReader, nameOf, sourcesFor, subscribe } from './triggers.ts';

export interface ControllerRunner<Services> {
  readonly controller: Controller<Services>;
  /** Reconciles every object, then follows changes. Disposal waits for the reconciles under way. */
  start(term: { kube: KubeClient; services: Services; signal: AbortSignal }): AsyncDisposable;
  enqueue(ref: ObjectRef): void;
  enqueueAhead(ref: ObjectRef): void;
  /** Whether a reconcile has ignored its deadline for so long that only a restart will free its key. */
  stuck(): boolean;
}

const STUCK_AFTER_DEADLINE_MS = 60_000;

/** Connects a controller to its caches at once, so that a standby is warm, and to a queue while it leads. */
export function runnerFor<Services>(
  declared: Controller<Services>,
  parts: { operatorName: string; caches: Caches; settings: OperatorSettings; meter: Meter; log: Logger },
): ControllerRunner<Services> {
  const { operatorName, caches, settings, meter } = parts;
  const controller = contained(declared, parts.log);
  const name = nameOf(controller);
  const sources = sourcesFor(controller, caches, operatorName);
  const cached = cacheReader(sources);
  const concurrency = settings.CHANDLER_CONCURRENCY ?? controller.concurrency ?? 16;
  const timeoutMs = settings.CHANDLER_RECONCILE_TIMEOUT;
  const backoff = overriddenBackoff(controller.backoff ?? { minMs: 100, maxMs: 60_000 }, {
    minMs: settings.CHANDLER_BACKOFF_MIN,
    maxMs: settings.CHANDLER_BACKOFF_MAX,
  });
  let queue: WorkQueue | undefined;
  const enqueue = (ref: ObjectRef): void => queue?.add(ref);
  const metrics = controllerMetrics(meter, { name, concurrency, queue: () => queue });

  function nextAfter(result: Result, log: Logger): Next {
    if (result.kind !== 'outcome') {
      annotateSpan({ 'chandler.outcome': result.kind });
      metrics.reconciled(result.kind === 'outdated' ? 'requeue' : 'success');
      return result.kind === 'outdated' ? { kind: 'after', ms: 0 } : { kind: 'done' };
    }
    const { outcome } = result;
    const { state, reason, message } = outcome;
    const recheck = state === 'retrying' ? 'backoff' : outcome.recheckMs;
    const failed = state === 'retrying' || state === 'stalled';
    const label = recheck === undefined ? 'success' : 'requeue_after';
    metrics.reconciled(failed ? 'error' : label, { ...result, terminal: state === 'stalled' });
    annotateSpan({ 'chandler.outcome': state, 'chandler.reason': reason }, failed ? message : undefined);
    log[state === 'retrying' ? 'warn' : 'debug']({ state, reason }, message);
    if (recheck === undefined) return { kind: 'done' };
    return recheck === 'backoff' ? { kind: 'backoff' } : { kind: 'after', ms: recheck };
  }

  async function work(ref: ObjectRef, machinery: Omit<Machinery<Services>, 'log'>): Promise<Next> {
    const log = parts.log.child({ kind: controller.for.kind, ...ref });
    try {
      return nextAfter(await reconcileOnce(ref, { ...machinery, namespaces: caches.confined?.names(), log }), log);
    } catch (error) {
      metrics.reconciled('error');
      annotateSpan({ 'chandler.outcome': 'error' }, describeError(error));
      log.warn({ error }, 'reconcile failed');
      return { kind: 'backoff' };
    }
  }

  function tracedWork(ref: ObjectRef, machinery: Omit<Machinery<Services>, 'log'>): Promise<Next> {
    const { kind, apiVersion } = controller.for;
    if (caches.confined?.serves(ref, `${apiVersion} ${name}`, enqueue.bind(undefined, ref)) === false)
      return Promise.resolve({ kind: 'done' });
    const attributes = { 'k8s.object.kind': kind, 'k8s.namespace.name': ref.namespace, 'k8s.object.name': ref.name };
    // Always a new trace, whichever reconcile queued this one.
    return tracedFrom(undefined, `reconcile ${kind}`, attributes, () => work(ref, machinery));
  }

  const objects = (): Live[] => sources.primary.list();

  function resync(): void {
    const objects = sources.primary.list().sort((a, b) => Number(settled(a)) - Number(settled(b)));
    for (const { metadata } of objects) queue?.add(metadata, 'resync');
  }

  return {
    controller,
    enqueue,
    enqueueAhead: (ref) => queue?.addAhead(ref),
    stuck: () => queue?.snapshot().runningMs.some((ms) => ms > timeoutMs + STUCK_AFTER_DEADLINE_MS) ?? false,
    start({ kube, services, signal }) {
      const events = new EventRecorder(kube, operatorName);
      const contention = new Contention(settings.CHANDLER_CONTENTION_WINDOW);
      const statusWrites = new StatusWrites(controller, sources.primary, enqueue);
      const machinery = {
        controller,
        services,
        sources,
        kube,
        events,
        contention,
        statusWrites,
        enqueue,
        operatorName,
        timeoutMs,
        signal,
      };
      const started = new WorkQueue({
        concurrency,
        backoff,
        observer: metrics,
        work: (ref) => tracedWork(ref, machinery),
        laneOf(ref) {
          const object = sources.primary.get(ref);
          return (object && controller.lane?.(object, { cached }, services)) ?? '';
        },
      });
      queue = started;
      const running = new AsyncDisposableStack();
      running.use(statusWrites);
      running.defer(async () => {
        await started.stop();
        queue = undefined;
      });
      running.use(
        subscribe(controller, sources, (ref) => {
          started.add(ref);
        }),
      );
      running.use(setInterval(resync, settings.CHANDLER_RESYNC_INTERVAL));
      const ended = running.adopt(new AbortController(), (triggers) => {
        triggers.abort();
      });
      const log = parts.log.child({ kind: controller.for.kind });
      const trigger = { enqueue, objects, indexed: indexReader(controller, sources), signal: ended.signal, log };
      for (const run of controller.triggers ?? []) void keepTriggering(() => run(trigger, services), trigger, resync);
      resync();
      return running;
    },
  };
}

/** Objects that were edited while nobody was leading go first. */
function settled({ metadata, status }: Reconciled): boolean {
  return status?.observedGeneration === metadata.generation && !metadata.deletionTimestamp;
}
