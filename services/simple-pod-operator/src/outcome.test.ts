import { expect, test } from 'vitest';
import { outcomeOf } from './outcome.ts';

const running = (container) => ({ phase: 'Running', containerStatuses: [{ name: 'busybox', ...container }] });
const failed = { terminated: { exitCode: 2 } };
const unscheduled = { conditions: [{ type: 'PodScheduled', reason: 'Unschedulable' }] };
const unpulled = { ...running({ state: { waiting: { reason: 'ImagePullBackOff' } } }), phase: 'Pending' };

test.each([
  ['is new', undefined, 'progressing', 'Pending', undefined, /Pending$/],
  ['has no node', unscheduled, 'progressing', 'Pending', undefined, /Unschedulable/],
  ['has no image', unpulled, 'progressing', 'Pending', undefined, /ImagePullBackOff/],
  ['runs', running({ state: { running: {} } }), 'progressing', 'Running', undefined, /Running/],
  ['failed once', running({ state: failed, restartCount: 0 }), 'progressing', 'Failed', 2, /exited with 2/],
  ['keeps failing', running({ lastState: failed, restartCount: 3 }), 'stalled', 'Failed', 2, /correct spec.command/],
  ['was evicted', { phase: 'Failed', reason: 'Evicted' }, 'stalled', 'Failed', undefined, /Evicted.*delete Pod a/],
  ['succeeded at last', { ...running({ lastState: failed }), phase: 'Succeeded' }, 'ready', 'Succeeded', 0, /succ/],
])('status shows a Pod that %s', (_, status, state, phase, exitCode, message) => {
  expect(outcomeOf({ metadata: { name: 'a' }, status }, 'ls')).toMatchObject({
    state,
    message: expect.stringMatching(message),
    status: { phase, exitCode, command: 'ls' },
  });
});

test('a Pod that fails because it is being deleted does not stall', () => {
  const pod = { metadata: { name: 'a', deletionTimestamp: 'now' }, status: { phase: 'Failed' } };
  expect(outcomeOf(pod, 'ls')).toMatchObject({ state: 'progressing', reason: 'Replacing' });
});
