import { expect, test } from 'vitest';
import { claimController } from './claim-controller.ts';

test('reconciles five claims at once, and backs off from 5 seconds to 5 minutes', () => {
  expect(claimController).toMatchObject({ concurrency: 5, backoff: { minMs: 5000, maxMs: 300_000 } });
});
