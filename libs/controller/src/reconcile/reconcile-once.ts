import { isDeepStrictEqual } from 'node:util';
import { isKubeError, type KubeClient, type Live, type ObjectRef } from '@chandler/kube';
import { describeError, type Logger } from '@chandler/telemetry';
import type { Contention } from '../children/contention.ts';
import { cleanupFinalizerOf, removeChildrenElsewhere } from '../children/elsewhere.ts';
import { pruneChildren } from '../children/prune-children.ts';
import type { Controller } from '../definition.ts';
import type { EventRecorder, EventReport } from '../events/event-recorder.ts';
import { isPaused } from '../status/next-status.ts';
import { StalledError, type Outcome, type Reconciled, type Released } from '../status/outcome.ts';
import { reportOutcome, reportPause, warningsFor } from '../status/report.ts';
import type { StatusWrites } from '../status/status-writes.ts';
import { contextFor, type AnyContext } from './context.ts';
import type { Sources } from './triggers.ts';

export interface Machinery<Services> {
  controller: Controller<Services>;
  services: Services;
  sources: Sources;
  kube: KubeClient;
  events: EventRecorder;
  contention: Contention;
  statusWrites: StatusWrites;
  enqueue: (ref: ObjectRef) => void;
  operatorName: string;
  /** Those that the operator watches, if not all. */
  namespaces?: readonly string[];
  timeoutMs: number;
  /** Aborts when this replica stops leading. */
  signal: AbortSignal;
  log: Logger;
}

export type Result =
  | { kind: 'nothing-to-do' }
  | { kind: 'outdated' }
  | { kind: 'outcome'; outcome: Outcome; timedOut: boolean; crashed: boolean };

/** One reconcile of one object: finalizer, the controller's own work, Events, then at most one status write. */
export async function reconcileOnce<Services>(ref: ObjectRef, machinery: Machinery<Services>): Promise<Result> {
  const { controller, sources, kube, signal } = machinery;
  const cached = sources.primary.get(ref);
  if (!cached) return { kind: 'nothing-to-do' };

  // Only the watch can tell whether new labels still match a selector.
  const mayHaveLeft = ({ metadata }: Live): boolean =>
    controller.labelSelector !== undefined && !isDeepStrictEqual(metadata.labels, cached.metadata.labels);
  const reread = async (): Promise<Live<Reconciled> | undefined> => {
    const live = await kube.get(controller.for, ref, { signal });
    if (!live) sources.primary.forget(cached);
    else if (!mayHaveLeft(live)) sources.primary.record(live, controller);
    return live;
  };

  try {
    // Finalizing destroys things, so it never starts from a stale view.
    const object = cached.metadata.deletionTimestamp && finalizersOf(machinery).length > 0 ? await reread() : cached;
    return object ? await reconcileObject(object, machinery) : { kind: 'nothing-to-do' };
  } catch (error) {
    if (!isKubeError(error, 409) && !isKubeError(error, 404)) throw error;
    const live = await reread();
    if (live?.metadata.resourceVersion === cached.metadata.resourceVersion) throw error;
    return { kind: live && mayHaveLeft(live) ? 'nothing-to-do' : 'outdated' };
  }
}

/** In the order in which they are run: the controller's own may still need the children. */
function finalizersOf({ controller, operatorName }: Pick<Machinery<never>, 'controller' | 'operatorName'>): string[] {
  return [controller.finalizer?.name, cleanupFinalizerOf(controller, operatorName)].flatMap((name) => name ?? []);
}

async function reconcileObject<Services>(found: Live<Reconciled>, machinery: Machinery<Services>): Promise<Result> {
  const { controller, services, sources, kube, events, signal, log } = machinery;
  const { finalizer } = controller;
  const { finalizers = [], deletionTimestamp } = found.metadata;
  let object = found;

  // It carries the resource version, so it fails rather than overwrite someone else's change.
  async function setFinalizers(names: string[]): Promise<void> {
    const metadata = { finalizers: names, resourceVersion: object.metadata.resourceVersion };
    object = await kube.patch(controller.for, object.metadata, { metadata }, { signal });
    if (deletionTimestamp && names.length === 0) sources.primary.forget(object);
    else sources.primary.record(object, controller);
  }

  if (!deletionTimestamp && controller.only?.(object) === false) return { kind: 'nothing-to-do' };
  if (isPaused(object)) {
    await reportPause(object, machinery);
    return { kind: 'nothing-to-do' };
  }
  const ours = finalizersOf(machinery);
  const due = deletionTimestamp && ours.find((name) => finalizers.includes(name));
  if (deletionTimestamp && !due) return { kind: 'nothing-to-do' };
  const missing = deletionTimestamp ? [] : ours.filter((name) => !finalizers.includes(name));
  if (missing.length > 0) {
    await setFinalizers([...finalizers, ...missing]);
    // A delete that had already read the object removes it all the same: kubernetes/kubernetes#77988.
    const live = await kube.get(controller.for, object.metadata, { signal });
    if (live?.metadata.uid !== object.metadata.uid) {
      sources.primary.forget(object);
      return { kind: 'nothing-to-do' };
    }
  }

  const { outcome, reports, ...flags } = await attempt(object, machinery, (context) => {
    if (!due) return controller.reconcile(object, context, services);
    if (due === finalizer?.name) return finalizer.finalize(object, context, services);
    return removeChildrenElsewhere(object, { ...machinery, signal: context.signal });
  });
  signal.throwIfAborted();

  if (outcome.state !== 'released' && !reports.some(({ reason }) => reason === outcome.reason)) {
    reports.push(...warningsFor(object, outcome, controller));
  }
  for (const report of reports) await events.record(object, report, { signal, log });

  if (outcome.state === 'released') {
    const left = finalizers.filter((name) => name !== due);
    await setFinalizers(left);
    return left.some((name) => ours.includes(name)) ? reconcileObject(object, machinery) : { kind: 'nothing-to-do' };
  }
  await reportOutcome(object, outcome, machinery);
  return { kind: 'outcome', outcome, ...flags };
}

/** Runs the controller's code under its deadline, and turns whatever it throws into an outcome. */
async function attempt<Services>(
  object: Live<Reconciled>,
  machinery: Machinery<Services>,
  work: (context: AnyContext) => Promise<Outcome | Released>,
): Promise<{ outcome: Outcome | Released; reports: EventReport[]; timedOut: boolean; crashed: boolean }> {
  const { controller, timeoutMs, signal: leading, log } = machinery;
  const deadline = new AbortController();
  const { signal } = deadline;
  const timer = setTimeout(() => {
    deadline.abort(new Error(`the reconcile passed its deadline of ${timeoutMs / 1000} s`));
  }, timeoutMs);
  const standDown = (): void => {
    deadline.abort(leading.reason);
  };
  leading.addEventListener('abort', standDown);
  const reports: EventReport[] = [];

  try {
    leading.throwIfAborted();
    const wanted = new Set<string>();
    const outcome = await work(
      contextFor(object, { ...machinery, signal, wanted, event: (report) => reports.push(report) }),
    );
    if (outcome.state !== 'retrying' && !object.metadata.deletionTimestamp) {
      await pruneChildren(object, wanted, { ...machinery, signal });
    }
    return { outcome, reports, timedOut: signal.aborted, crashed: false };
  } catch (error) {
    const crashed = isBug(error);
    if (crashed) log.error({ stack: error.stack }, 'the reconciler has a bug');
    const outcome: Outcome =
      error instanceof StalledError
        ? { state: 'stalled', reason: error.reason, message: error.message, recheckMs: 'backoff' }
        : { state: 'retrying', reason: 'Retrying', message: describeError(signal.aborted ? signal.reason : error) };
    return { outcome: controller.onFailure?.(object, outcome) ?? outcome, reports, timedOut: signal.aborted, crashed };
  } finally {
    clearTimeout(timer);
    leading.removeEventListener('abort', standDown);
  }
}

function isBug(error: unknown): error is Error {
  // `fetch` reports a network fault as a TypeError with a cause.
  if (error instanceof TypeError) return error.cause === undefined;
  return error instanceof RangeError || error instanceof ReferenceError;
}
