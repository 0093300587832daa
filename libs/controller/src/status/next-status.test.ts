import { findCondition } from '@chandler/kube';
import { expect, test } from 'vitest';
import { pausedStatus, statusAfter } from './next-status.ts';
import { condition } from './outcome.ts';

const [first, later] = [new Date('2030-01-01T00:00:00.5Z'), new Date('2030-01-02T00:00:00Z')];
const fresh = { metadata: { name: 'a', generation: 1 }, status: { observedGeneration: -1 } };
const outcome = (state: string, rest = {}) => ({ state, reason: 'Because', message: 'why', ...rest });
const after = (object, next, time = first) => ({ ...object, status: statusAfter(object, next, time) });
const edited = (object) => ({ ...object, metadata: { ...object.metadata, generation: 2 } });
const summary = ({ conditions }) => conditions.map(({ type, status }) => `${type}=${status}`).join(' ');

test.each([
  ['stalled', 'ready', 'Ready=True'],
  ['ready', 'progressing', 'Ready=False Reconciling=True'],
  ['progressing', 'stalled', 'Ready=False Stalled=True'],
  ['stalled', 'retrying', 'Ready=False Reconciling=True'],
  ['ready', 'retrying', 'Ready=True Reconciling=True'],
])('%s and then %s gives %s', (before, state, expected) => {
  expect(summary(after(after(fresh, outcome(before)), outcome(state)).status)).toBe(expected);
});

test('is unchanged by an unchanged outcome', () => {
  const next = outcome('progressing', { conditions: [condition('Synced', true, 'Yes', '')] });
  const once = after(fresh, next);
  expect(after(once, next, later)).toEqual(once);
});

test('moves a transition time only when the condition’s status changes', () => {
  const waiting = after(fresh, outcome('progressing'));
  const timeAfter = (next) => findCondition(after(waiting, next, later), 'Ready').lastTransitionTime;
  expect(timeAfter(outcome('progressing', { reason: 'Other' }))).toBe('2030-01-01T00:00:00Z');
  expect(timeAfter(outcome('ready'))).toBe('2030-01-02T00:00:00Z');
});

test('does not let a Ready that outlives a fault speak for a newer spec', () => {
  expect(after(edited(after(fresh, outcome('ready'))), outcome('retrying')).status).toMatchObject({
    observedGeneration: 2,
    conditions: [
      { type: 'Ready', observedGeneration: 1 },
      { type: 'Reconciling', observedGeneration: 2 },
    ],
  });
});

test('merges the kind’s own fields and conditions, which may override Ready', () => {
  const synced = condition('Synced', true, 'Yes', '');
  const before = after(fresh, outcome('ready', { status: { kept: 1, removed: 1 }, conditions: [synced] }));
  const conditions = [condition('Ready', true, 'Serving', '')];
  const { status } = after(before, outcome('stalled', { status: { removed: undefined, added: 1 }, conditions }));
  expect(Object.keys(status).sort()).toEqual(['added', 'conditions', 'kept', 'observedGeneration']);
  expect(summary(status)).toBe('Ready=True Stalled=True Synced=True');
});

test('cuts a long message without leaving half a character', () => {
  const { message } = findCondition(after(fresh, outcome('ready', { message: `x${'😀'.repeat(2000)}` })), 'Ready');
  expect([message.length, message.isWellFormed()]).toEqual([2000, true]);
});

test('says Paused without claiming to have acted on the spec', () => {
  expect(summary(pausedStatus(fresh, first))).toBe('Ready=Unknown Paused=True');
  const object = edited(after(fresh, outcome('ready')));
  const status = pausedStatus(object, later);
  expect([status.observedGeneration, summary(status)]).toEqual([1, 'Ready=True Paused=True']);
  expect(summary(after({ ...object, status }, outcome('ready')).status)).toBe('Ready=True');
});
