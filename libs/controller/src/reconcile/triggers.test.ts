import { expect, test } from 'vitest';
import { intentChanged } from './triggers.ts';

const base = { metadata: { uid: 'u', generation: 1, resourceVersion: '1' }, status: {} };
const withMetadata = (metadata: object) => ({ ...base, metadata: { ...base.metadata, ...metadata } });

test.each([
  { generation: 2 },
  { labels: { a: 'b' } },
  { annotations: { a: 'b' } },
  { finalizers: ['a'] },
  { deletionTimestamp: 'now' },
])('counts %j as a change of intent', (change) => {
  expect(intentChanged(base, withMetadata(change))).toBe(true);
});

test('does not count a change of status', () => {
  expect(intentChanged(base, { ...withMetadata({ resourceVersion: '2' }), status: { a: 1 } })).toBe(false);
});

test('compares the content of a kind that keeps no generation', () => {
  const plain = { ...withMetadata({ generation: undefined }), data: { a: '1' } };
  expect(intentChanged(plain, { ...plain, data: { a: '2' } })).toBe(true);
  expect(intentChanged(plain, { ...plain, status: { a: 1 } })).toBe(false);
});
