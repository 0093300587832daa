import type { Meter } from '@chandler/telemetry';
import type { QueueObserver, WorkQueue } from '../queue/work-queue.ts';

// Names, labels and buckets are controller-runtime's, so that existing dashboards and alerts work.
const RECONCILE_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2,
  2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];
const QUEUE_BUCKETS = [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100, 1000];
const PRIORITIES = [
  ['fresh', '0'],
  ['resync', '-100'],
] as const;
const RESULTS = ['success', 'error', 'requeue', 'requeue_after'] as const;

export type ResultLabel = (typeof RESULTS)[number];

export interface ControllerMetrics extends QueueObserver {
  reconciled(result: ResultLabel, flags?: { terminal?: boolean; timedOut?: boolean; crashed?: boolean }): void;
}

/** Every counter and gauge is there from start-up, on standbys too. `queue` gives the queue while this replica leads. */
export function controllerMetrics(
  meter: Meter,
  { name, concurrency, queue }: { name: string; concurrency: number; queue: () => WorkQueue | undefined },
): ControllerMetrics {
  const own = { controller: name };
  const queued = { name, controller: name };

  function counter(metric: string, description: string, labels: Record<string, string>): () => void {
    const instrument = meter.createCounter(metric, { description });
    instrument.add(0, labels);
    return () => {
      instrument.add(1, labels);
    };
  }
  function histogram(metric: string, description: string, labels: typeof own, buckets: number[]): (ms: number) => void {
    const instrument = meter.createHistogram(metric, { description, advice: { explicitBucketBoundaries: buckets } });
    return (ms) => {
      instrument.record(ms / 1000, labels);
    };
  }
  function gauge(metric: string, description: string, labels: Record<string, string>, read: () => number): void {
    meter.createObservableGauge(metric, { description }).addCallback((result) => {
      result.observe(read(), labels);
    });
  }

  const running = (): number[] => (queue()?.snapshot().runningMs ?? []).map((ms) => ms / 1000);
  gauge('controller_runtime_max_concurrent_reconciles', 'Reconciles allowed at once in a lane', own, () => concurrency);
  gauge('controller_runtime_active_workers', 'Reconciles under way', own, () => running().length);
  gauge('workqueue_unfinished_work_seconds', 'Time spent so far by reconciles under way', queued, () =>
    running().reduce((sum, seconds) => sum + seconds, 0),
  );
  gauge('workqueue_longest_running_processor_seconds', 'Age of the oldest reconcile under way', queued, () =>
    Math.max(0, ...running()),
  );
  for (const [level, priority] of PRIORITIES) {
    gauge('workqueue_depth', 'Objects waiting', { ...queued, priority }, () => queue()?.snapshot().waiting[level] ?? 0);
  }

  const totals = new Map(
    RESULTS.map((result) => [result, counter('controller_runtime_reconcile_total', 'Reconciles', { ...own, result })]),
  );
  const errors = counter('controller_runtime_reconcile_errors_total', 'Reconciles that failed', own);
  const terminals = counter('controller_runtime_terminal_reconcile_errors_total', 'Reconciles that stalled', own);
  const panics = counter('controller_runtime_reconcile_panics_total', 'Reconciles that hit a bug', own);
  const timeouts = counter('controller_runtime_reconcile_timeouts_total', 'Reconciles past their deadline', own);
  const reconcileTime = histogram(
    'controller_runtime_reconcile_time_seconds',
    'Reconcile time',
    own,
    RECONCILE_BUCKETS,
  );
  const workTime = histogram('workqueue_work_duration_seconds', 'Time spent on an item', queued, QUEUE_BUCKETS);

  return {
    added: counter('workqueue_adds_total', 'Objects queued', queued),
    retried: counter('workqueue_retries_total', 'Retries with backoff', queued),
    started: histogram('workqueue_queue_duration_seconds', 'Time spent waiting', queued, QUEUE_BUCKETS),
    finished(ms) {
      reconcileTime(ms);
      workTime(ms);
    },
    reconciled(result, { terminal, timedOut, crashed } = {}) {
      totals.get(result)?.();
      if (result === 'error') errors();
      if (terminal) terminals();
      if (timedOut) timeouts();
      if (crashed) panics();
    },
  };
}
