import { expect, test } from 'vitest';
import { unrecordedUsage } from '../src/features/quota/unrecorded.ts';
import { startInstallation } from './installation.ts';

const RIVAL = { namespace: 'shop', name: 'rival' };

/** A claim of 30 GB, and a view of it from while it was Ready. */
async function readyClaim() {
  const it = startInstallation({ deletionDelay: '0s' });
  const claim = it.apply({ storageGB: 30, deletionProtection: false });
  await it.settle();
  const seen = { ...structuredClone(claim.object), status: { conditions: [{ type: 'Ready', status: 'True' }] } };
  return { claim, usage: () => unrecordedUsage(it.world.ports.records, [seen], RIVAL, []) };
}

test('a record that was rebuilt just after the listing counts against the quota', async () => {
  const { usage } = await readyClaim();
  expect(await usage()).toMatchObject([{ name: 'db', storageGB: 30 }]);
});

test('a database that has gone does not, whatever an old status says', async () => {
  const { claim, usage } = await readyClaim();
  await claim.remove();
  expect([claim.databases(), await usage()]).toEqual([[], []]);
});
