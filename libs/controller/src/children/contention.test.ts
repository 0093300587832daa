import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Contention } from './contention.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Repairs a field as soon as is allowed, and gives the wait before each repair. */
function fight(contention, rounds, key = 'a') {
  return Array.from({ length: rounds }, () => {
    const [since, wake] = [Date.now(), vi.fn()];
    if (contention.postpones([key], wake)) {
      vi.advanceTimersToNextTimer();
      expect(wake).toHaveBeenCalledOnce();
    }
    contention.repaired(key);
    return Date.now() - since;
  });
}

test('five repairs are prompt, then the wait doubles from a second to a minute', () => {
  const waits = fight(new Contention(60_000), 15);
  expect(waits.slice(0, 5)).toEqual([0, 0, 0, 0, 0]);
  expect(waits.slice(5, 7).map((ms) => Math.floor(ms / 1000))).toEqual([1, 2]);
  expect(waits.at(-1)).toBeGreaterThanOrEqual(50_000);
  expect(Math.max(...waits)).toBeLessThanOrEqual(60_000);
});

test('an edit to another field does not wait for the contested one', () => {
  const contention = new Contention(60_000);
  fight(contention, 8);
  expect([['a'], ['a', 'b'], []].map((keys) => contention.postpones(keys, vi.fn()))).toEqual([true, false, false]);
});

test('edits with a quiet window between them never add up to a fight', () => {
  const contention = new Contention(60_000);
  for (let edit = 0; edit < 10; edit++) {
    expect(contention.isContested('a')).toBe(false);
    contention.repaired('a');
    vi.advanceTimersByTime(60_000);
  }
});

test('a fight that has ended is forgotten', () => {
  const contention = new Contention(60_000);
  fight(contention, 15);
  vi.advanceTimersByTime(120_000);
  expect(fight(contention, 5)).toEqual([0, 0, 0, 0, 0]);
});
