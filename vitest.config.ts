import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Nx already runs projects side by side, and most test files start a control plane.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 50 } },
  },
});
