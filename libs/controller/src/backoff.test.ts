import { expect, test } from 'vitest';
import { backoffDelay, overriddenBackoff } from './backoff.ts';

const backoff = { minMs: 5000, maxMs: 300_000 };

test.each([1, 4, 2000])('jitters within the bounds after %i failures', (failures) => {
  const delays = Array.from({ length: 100 }, () => backoffDelay(backoff, failures));
  expect(new Set(delays).size).toBeGreaterThan(50);
  expect(Math.min(...delays)).toBeGreaterThanOrEqual(5000);
  expect(Math.max(...delays)).toBeLessThanOrEqual(300_000);
});

test('lets one setting override both of a controller’s bounds', () => {
  expect(overriddenBackoff(backoff, {})).toEqual(backoff);
  expect(overriddenBackoff(backoff, { maxMs: 100 })).toEqual({ minMs: 100, maxMs: 100 });
  expect(overriddenBackoff(backoff, { minMs: 600_000 })).toEqual({ minMs: 600_000, maxMs: 600_000 });
});
