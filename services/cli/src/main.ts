#!/usr/bin/env node
// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

// Editors and commit hooks wait for `validate`, so it loads nothing that only other commands need.
const { run } = await (process.argv[2] === 'validate' ? import('./validate.bundle.ts') : import('./whole.bundle.ts'));
await run(process.argv);
