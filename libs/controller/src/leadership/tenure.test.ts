import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { now, Tenure } from './tenure.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test('runs from when a renewal was sent, not from when it was confirmed', () => {
  const tenure = new Tenure(10_000, now());
  vi.advanceTimersByTime(2000);
  const sent = now();
  vi.advanceTimersByTime(5000);
  tenure.renew(sent);

  vi.advanceTimersByTime(4999);
  expect(tenure.holds()).toBe(true);
  vi.advanceTimersByTime(1);
  expect(tenure.signal.aborted).toBe(true);
});

test('lapses on a suspended machine, where only the wall clock moves', () => {
  const tenure = new Tenure(10_000, now());
  vi.setSystemTime(Date.now() + 10_000);
  expect(() => tenure.assertHeld()).toThrow('not renewed in time');
});

test('lapses before its timer fires, even if the wall clock was set back', () => {
  const tenure = new Tenure(10_000, now());
  vi.setSystemTime(Date.now() - 3_600_000);
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 10_000);
  expect(tenure.holds()).toBe(false);
});

test('is not revived by a late renewal', () => {
  const tenure = new Tenure(10_000, now());
  vi.setSystemTime(Date.now() + 10_000);
  tenure.renew(now());
  expect(tenure.holds()).toBe(false);
});
