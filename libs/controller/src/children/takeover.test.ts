import { expect, test } from 'vitest';
import { assertMayTakeOver } from './takeover.ts';

const widget = (uid) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: 'a', uid, creationTimestamp: '2020-01-01T00:00:00Z' },
});
const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Widget', name: 'a', uid: 'other', controller: true }];
const leftover = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a', ownerReferences } };
const takeOver = ({ present = 'ours', keep = false }) =>
  assertMayTakeOver(leftover, { owner: widget('ours'), keep, kube: { get: async () => widget(present) } });

test('a leftover is used by the present owner, but not by an outdated one, nor for what must be kept', async () => {
  await expect(takeOver({})).resolves.toBeUndefined();
  await expect(takeOver({ present: 'other' })).rejects.toThrow('garbage-collected');
  await expect(takeOver({ keep: true })).rejects.toThrow('garbage-collected');
});
