import { keyOf, type ObjectRef } from '@chandler/kube';
import { backoffDelay, type Backoff } from '../backoff.ts';
import { FairQueue } from './fair-queue.ts';

/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** `fresh` is anything that just happened; `resync` is start-up and periodic work, served only when nothing is fresh. */
export type Priority = 'fresh' | 'resync';

/** What a run asks for next. */
export type Next = { kind: 'done' } | { kind: 'after'; ms: number } | { kind: 'backoff' };

export interface QueueObserver {
  added(): void;
  retried(): void;
  started(waitedMs: number): void;
  finished(workedMs: number): void;
}

export interface WorkQueueOptions {
  /** Runs at once in each lane. */
  concurrency: number;
  backoff: Backoff;
  laneOf?: (ref: ObjectRef) => string;
  /** Must not reject. */
  work: (ref: ObjectRef) => Promise<Next>;
  observer?: QueueObserver;
}

interface Lane extends Record<Priority, FairQueue> {
  running: number;
  refill?: NodeJS.Immediate;
}

interface Item {
  ref: ObjectRef;
  failures: number;
  /** Set from the moment a run is wanted until it starts. While the key is running it is in no lane yet. */
  wanted?: { priority: Priority; since: number; lane?: Lane; ahead?: boolean };
  run?: { since: number; done: Promise<void> };
  timer?: NodeJS.Timeout;
}

/** Never runs one key twice at once. Any number of adds before or during a run make one further run. */
export class WorkQueue {
  readonly #items = new Map<string, Item>();
  readonly #lanes = new Map<string, Lane>();
  readonly #options: WorkQueueOptions;
  #stopped = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  add(ref: ObjectRef, priority: Priority = 'fresh'): void {
    if (this.#stopped) return;
    const key = keyOf(ref);
    const item = this.#items.get(key) ?? { ref: { name: ref.name, namespace: ref.namespace }, failures: 0 };
    this.#items.set(key, item);

    const { wanted } = item;
    if (wanted && (wanted.priority === 'fresh' || priority === 'resync')) return;
    if (wanted) wanted.lane?.resync.delete(ref.namespace ?? '', key);
    else this.#options.observer?.added();
    item.wanted = { priority, since: wanted?.since ?? performance.now() };
    if (!item.run) this.#line(item, item.wanted);
  }

  /** Adds it before the other keys of its namespace, so that work which has been begun ends before more begins. */
  addAhead(ref: ObjectRef): void {
    this.add(ref);
    const wanted = this.#items.get(keyOf(ref))?.wanted;
    if (!wanted) return;
    wanted.ahead = true;
    wanted.lane?.fresh.moveAhead(ref.namespace ?? '', keyOf(ref));
  }

  /** Starts nothing more, and resolves when the runs under way have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    const items = [...this.#items.values()];
    for (const item of items) clearTimeout(item.timer);
    await Promise.all(items.flatMap((item) => item.run?.done ?? []));
  }

  snapshot(): { waiting: Record<Priority, number>; runningMs: number[] } {
    const waiting = { fresh: 0, resync: 0 };
    const runningMs: number[] = [];
    for (const { wanted, run } of this.#items.values()) {
      if (wanted) waiting[wanted.priority]++;
      if (run) runningMs.push(performance.now() - run.since);
    }
    return { waiting, runningMs };
  }

  #line({ ref }: Item, wanted: NonNullable<Item['wanted']>): void {
    const name = this.#options.laneOf?.(ref) ?? '';
    const lane = this.#lanes.get(name) ?? { fresh: new FairQueue(), resync: new FairQueue(), running: 0 };
    this.#lanes.set(name, lane);
    wanted.lane = lane;
    lane[wanted.priority].add(ref.namespace ?? '', keyOf(ref));
    if (wanted.ahead) lane.fresh.moveAhead(ref.namespace ?? '', keyOf(ref));
    // Deferred, so that a batch of adds is ordered as a whole and no work runs inside a cache's callback.
    queueMicrotask(() => {
      this.#fill(lane);
    });
  }

  #fill(lane: Lane): void {
    while (!this.#stopped && lane.running < this.#options.concurrency) {
      const item = this.#items.get(lane.fresh.take() ?? lane.resync.take() ?? '');
      if (!item?.wanted) return;
      const { priority, since: wantedSince } = item.wanted;
      const since = performance.now();
      clearTimeout(item.timer);
      item.wanted = undefined;
      lane.running++;
      this.#options.observer?.started(since - wantedSince);
      const done = Promise.resolve(item.ref)
        .then(this.#options.work)
        .then((next) => {
          this.#options.observer?.finished(performance.now() - since);
          item.run = undefined;
          lane.running--;
          this.#schedule(item, next, priority);
          // Runs that need no I/O would otherwise follow each other with no turn for watches or the lease.
          lane.refill ??= setImmediate(() => {
            lane.refill = undefined;
            this.#fill(lane);
          });
        });
      item.run = { since, done };
    }
  }

  #schedule(item: Item, next: Next, priority: Priority): void {
    item.failures = next.kind === 'backoff' ? item.failures + 1 : 0;
    if (next.kind === 'backoff') this.#options.observer?.retried();
    if (this.#stopped) return;
    if (item.wanted) this.#line(item, item.wanted);
    else if (next.kind === 'done') this.#items.delete(keyOf(item.ref));
    else {
      const ms = next.kind === 'after' ? next.ms : backoffDelay(this.#options.backoff, item.failures);
      item.timer = setTimeout(
        () => {
          this.add(item.ref, priority);
        },
        Math.min(ms, MAX_TIMER_MS),
      );
    }
  }
}
