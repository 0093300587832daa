import { afterAll, beforeAll, describe, it } from 'vitest';
import { newReader } from './reader.ts';
import { npmStart } from './terminal.ts';

let stack;
beforeAll(async () => {
  stack = await npmStart();
  await stack.prints('Ctrl-C stops');
});
afterAll(() => stack?.[Symbol.asyncDispose]());

describe.concurrent('an application developer', { timeout: 300_000 }, () => {
  const guide = (name) => `how-to/developers/${name}.md`;

  /** Most guides go on from the claim of the first. */
  async function withOrders(namespace, expect) {
    const reader = await newReader(stack, namespace, expect);
    await reader.follow(guide('database-claim'), 'Create a database');
    return reader;
  }

  it('changes a database, rotates its password and reads from a replica', async ({ expect }) => {
    const reader = await newReader(stack, 'first-steps', expect);
    await reader.follow(guide('database-claim'));
    const extensions = () => reader.run(`psql "$(uri orders)" -Atc 'SELECT extname FROM pg_extension'`);
    await expect.poll(extensions, { interval: 500 }).toContain('pg_trgm');
    await reader.follow(guide('logins'));
    await reader.follow(guide('replicas'));
    await reader.follow(guide('drivers'));
    await reader.validate(guide('database-claim'), 'Adopting an existing database');
    await reader.validate(guide('logins'));
  });

  it('gives out logins and makes branches', async ({ expect }) => {
    const reader = await withOrders('shop', expect);
    await reader.follow(guide('access'));
    await reader.follow(guide('branches'));
  });

  it('restores a snapshot, and undoes mistakes', async ({ expect }) => {
    const reader = await withOrders('mistakes', expect);
    await reader.follow(guide('database-backups'));
    await reader.follow(guide('undo'));
  });

  it('uses the example claim of the local stack', async ({ expect }) => {
    const reader = await newReader(stack, 'default', expect);
    await reader.follow('getting-started/local-stack.md');
  });

  // The stack has no node, so these end where Pods would start.
  it('writes Websites', async ({ expect }) => {
    const reader = await newReader(stack, 'websites', expect);
    for (const page of ['getting-started/first-application.md', guide('migrations'), guide('website')]) {
      await reader.validate(page);
    }
    await reader.follow(guide('website'));
  });

  it('writes PostgresClusters', async ({ expect }) => {
    const reader = await newReader(stack, 'clusters', expect);
    for (const page of ['', '-backups', '-changes']) await reader.validate(guide(`postgres-cluster${page}`));
    await reader.follow(guide('postgres-cluster'), 'Create a cluster');
  });
});
