import { keyOf } from '@chandler/kube';
import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkQueue, type Next, type Priority } from './work-queue.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const elapse = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** A queue whose runs end only when told to. */
function manualQueue(options = {}) {
  const started: string[] = [];
  const running: { key: string; end: (next: Next) => void }[] = [];
  const queue = new WorkQueue({
    concurrency: 1,
    backoff: { minMs: 1000, maxMs: 6000 },
    work(ref) {
      started.push(keyOf(ref));
      return new Promise((end) => running.push({ key: keyOf(ref), end }));
    },
    ...options,
  });
  async function finish(next: Next = { kind: 'done' }, index = 0) {
    running.splice(index, 1)[0].end(next);
    await elapse();
  }
  return {
    queue,
    started,
    running,
    finish,
    async add(keys: string, priority?: Priority) {
      for (const [namespace, name] of keys.split(' ').map((key) => key.split('/'))) {
        queue.add({ namespace, name }, priority);
      }
      await elapse();
    },
    async drain() {
      while (running.length > 0) await finish();
    },
    /** How long until the next run starts. */
    async wait() {
      const from = Date.now();
      await vi.advanceTimersToNextTimerAsync();
      return Date.now() - from;
    },
  };
}

test('never runs one key twice at once, and turns the adds during a run into one more', async () => {
  const { add, started, drain } = manualQueue({ concurrency: 5 });
  await add('n/a n/a');
  await add('n/a n/a');
  expect(started).toEqual(['n/a']);
  await drain();
  expect(started).toEqual(['n/a', 'n/a']);
});

test('puts a key ahead of the others of its namespace, which gets no extra turn', async () => {
  const { queue, add, started, drain } = manualQueue();
  await add('n/running');
  await add('n/a n/b n/waiting m/a m/b');
  await add('n/resync', 'resync');
  for (const name of ['waiting', 'new', 'resync', 'running']) queue.addAhead({ namespace: 'n', name });
  await drain();
  expect(started.join(' ')).toBe('n/running n/waiting m/a n/new m/b n/resync n/running n/a n/b');
});

test('doubles the backoff up to its bound, and starts again after a success', async () => {
  const { add, finish, wait } = manualQueue();
  await add('n/a');
  for (const least of [1000, 2000, 4000, 5000, 5000]) {
    await finish({ kind: 'backoff' });
    expect(await wait()).toSatisfy((ms) => ms >= least && ms <= least * 1.2);
  }
  await finish({ kind: 'after', ms: 10 });
  expect(await wait()).toBe(10);
  await finish({ kind: 'backoff' });
  expect(await wait()).toBeLessThanOrEqual(1200);
});

test('keeps one key’s failures from slowing another', async () => {
  const { add, finish, wait, started } = manualQueue();
  for (let failures = 0; failures < 4; failures++) {
    await add('n/bad');
    await finish({ kind: 'backoff' });
  }
  await add('n/other');
  await finish({ kind: 'backoff' });
  expect(await wait()).toBeLessThanOrEqual(1200);
  expect(started.slice(-2)).toEqual(['n/other', 'n/other']);
});

test('runs an edit at once during a backoff, and drops the retry', async () => {
  const { add, finish, started } = manualQueue();
  await add('n/a');
  await finish({ kind: 'backoff' });
  await add('n/a');
  await finish();
  await elapse(60_000);
  expect(started).toEqual(['n/a', 'n/a']);
});

test('does not take a recheck in 90 days for one that is due now', async () => {
  const { add, finish, started } = manualQueue();
  await add('n/a');
  await finish({ kind: 'after', ms: 90 * 86_400_000 });
  await elapse(86_400_000);
  expect(started).toEqual(['n/a']);
});

test('lets namespaces take turns', async () => {
  const { add, drain, started } = manualQueue();
  await add('big/1 big/2 big/3 big/4 small/1 small/2 tiny/1');
  await drain();
  expect(started.join(' ')).toBe('big/1 small/1 tiny/1 big/2 small/2 big/3 big/4');
});

test('serves fresh work before a resync, and promotes a key that is edited while it waits', async () => {
  const { add, drain, started, queue } = manualQueue();
  await add('n/1 n/2 n/3 n/4', 'resync');
  await add('n/new n/4');
  await add('n/new', 'resync');
  expect(queue.snapshot().waiting).toEqual({ fresh: 2, resync: 2 });
  await drain();
  expect(started.join(' ')).toBe('n/1 n/new n/4 n/2 n/3');
});

test('keeps a hung lane from holding up another', async () => {
  const { add, finish, started } = manualQueue({ laneOf: ({ namespace }) => namespace });
  await add('hung/1 hung/2 well/1 well/2');
  await finish({ kind: 'done' }, 1);
  expect(started.join(' ')).toBe('hung/1 well/1 well/2');
});

test('stops only once the run under way has ended, and leaves nothing scheduled', async () => {
  const { add, finish, queue, started } = manualQueue();
  await add('n/retrying n/running n/waiting');
  await finish({ kind: 'backoff' });
  const stopped = vi.fn();
  void queue.stop().then(stopped);
  await elapse();
  expect(stopped).not.toHaveBeenCalled();

  await finish({ kind: 'backoff' });

  expect(stopped).toHaveBeenCalled();
  expect(started).toEqual(['n/retrying', 'n/running']);
  expect(vi.getTimerCount()).toBe(0);
});

test('loses no add, and keeps its limits, in any order of events', async () => {
  const key = fc.constantFrom('x/a', 'x/b', 'x/c', 'y/a', 'y/b', 'z/a');
  const next = fc.constantFrom({ kind: 'done' }, { kind: 'backoff' }, { kind: 'after', ms: 500 });
  const step = fc.oneof(
    fc.record({ key, priority: fc.constantFrom('fresh', 'resync') }),
    fc.record({ next, index: fc.nat() }),
    fc.record({ ms: fc.nat(3000) }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
    const laneOf = ({ name }) => (name === 'a' ? 'a' : 'rest');
    const { add, finish, drain, running, started, queue } = manualQueue({ concurrency: 2, laneOf });
    const owedSince = new Map<string, number>();
    for (const { key, priority, next, index, ms } of steps) {
      if (key) {
        owedSince.set(key, started.length);
        await add(key, priority);
      } else if (next && running.length > 0) {
        const at = index % running.length;
        if (next.kind !== 'done') owedSince.set(running[at].key, started.length);
        await finish(next, at);
      } else await elapse(ms);

      const keys = running.map((run) => run.key);
      expect(new Set(keys).size).toBe(keys.length);
      const lanes = Object.values(Object.groupBy(keys, (each) => laneOf({ name: each.slice(2) })));
      expect(lanes.filter((lane) => lane.length > 2)).toEqual([]);
    }
    await drain();
    await elapse(6000);
    await drain();
    for (const [owed, since] of owedSince) expect(started.slice(since)).toContain(owed);
    expect(queue.snapshot()).toEqual({ waiting: { fresh: 0, resync: 0 }, runningMs: [] });
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('lets the event loop turn after each batch of runs that need no I/O', async () => {
  vi.useRealTimers();
  let started = 0;
  const queue = new WorkQueue({
    concurrency: 4,
    backoff: { minMs: 1, maxMs: 1 },
    work: async () => (started++, { kind: 'done' }),
  });
  for (let n = 0; n < 100; n++) queue.add({ name: String(n) }, 'resync');
  const batches = [];
  while (started < 100) {
    const before = started;
    await new Promise((resolve) => setImmediate(resolve));
    batches.push(started - before);
  }
  expect(Math.max(...batches)).toBe(4);
});
