import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Budget } from './budget.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Keeps one call waiting at all times, and counts those granted. */
function greedy(budget) {
  const counter = { granted: 0 };
  const { signal } = new AbortController();
  void (async () => {
    for (;;) {
      await budget.take(signal);
      counter.granted++;
    }
  })();
  return counter;
}

async function grantedIn(seconds, counter) {
  const before = counter.granted;
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  return counter.granted - before;
}

test("allows its share of RDS's burst, then its share of the rate", async () => {
  const counter = greedy(new Budget(0.5));
  expect(await grantedIn(0, counter)).toBe(150);
  expect(await grantedIn(100.1, counter)).toBe(600);
});

test('slows down when throttled, and comes back', async () => {
  const budget = new Budget(0.5);
  budget.throttled();
  const counter = greedy(budget);
  expect(await grantedIn(2, counter)).toBe(6);
  await grantedIn(30, counter);
  expect(await grantedIn(10, counter)).toBe(60);
});

test('serves callers in turn, and skips one that gave up', async () => {
  const budget = new Budget(0.5);
  budget.throttled();
  const order = [];
  const callers = ['a', 'b', 'c'].map((name) => {
    const control = new AbortController();
    budget.take(control.signal).then(
      () => order.push(name),
      () => order.push(`${name} gave up`),
    );
    return control;
  });

  callers[0].abort();
  await vi.advanceTimersByTimeAsync(700);

  expect(order).toEqual(['a gave up', 'b', 'c']);
});

test('serves a read ahead of the writes that are waiting', async () => {
  const budget = new Budget(1);
  budget.throttled();
  const { signal } = new AbortController();
  const served = [];
  for (const call of ['write', 'write', 'read']) void budget.take(signal, call).then(() => served.push(call));
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual(['read', 'write', 'write']);
});

test("leaves a second's worth of the burst unused when the whole account is its share", async () => {
  expect(await grantedIn(0, greedy(new Budget(1)))).toBe(288);
});

test('spares at most half of its rate', async () => {
  const budget = new Budget(0.5);
  let spared = 0;
  setInterval(() => budget.spare(2) && (spared += 2), 10);
  await vi.advanceTimersByTimeAsync(100_000);
  expect(spared).toBe(300);
});

test('spares nothing while calls wait, just after a write, or for five minutes after a throttle', async () => {
  const { signal } = new AbortController();
  const [busy, written, throttled] = [new Budget(1), new Budget(1), new Budget(1)];
  for (let n = 0; n < 400; n++) void busy.take(signal, 'read');
  await written.take(signal);
  throttled.throttled();
  async function sparing(afterMs) {
    await vi.advanceTimersByTimeAsync(afterMs);
    return [busy, written, throttled].map((budget) => budget.spare(1));
  }
  expect(await sparing(499)).toEqual([false, false, false]);
  expect(await sparing(1)).toEqual([false, true, false]);
  expect(await sparing(299_000)).toEqual([true, true, false]);
  expect(await sparing(500)).toEqual([true, true, true]);
});
