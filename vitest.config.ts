import { defaultExclude, defineConfig } from 'vitest/config';

/** These need root, and programs that `npm test` does not install. */
const CLUSTER_TESTS = '**/*.cluster.test.ts';

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'cluster' ? { include: [CLUSTER_TESTS] } : { exclude: [...defaultExclude, CLUSTER_TESTS] }),
    // Nx already runs projects side by side, and most test files start a control plane.
    maxWorkers: mode === 'cluster' ? 1 : 2,
    // Trades memory for CPU in the Go servers: a control plane starts with a fifth less.
    env: { GOGC: '400' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 50 } },
  },
}));
