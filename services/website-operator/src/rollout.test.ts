import { expect, test } from 'vitest';
import { rolloutStatus } from './rollout.ts';

const finished = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2 };

test.each([
  ['ready', '2 of 2 replicas are available', {}],
  ['progressing', 'The rollout has not started yet', { observedGeneration: 1 }],
  ['progressing', '1 of 2 replicas run the present spec', { updatedReplicas: 1 }],
  ['progressing', '2 surplus replicas have yet to stop', { replicas: 4 }],
  ['progressing', '0 of 2 replicas are available', { availableReplicas: undefined }],
])('is %s when "%s"', (state, message, difference) => {
  const deployment = { metadata: { generation: 2 }, status: { ...finished, ...difference } };
  expect(rolloutStatus({ spec: { replicas: 2 } }, deployment)).toMatchObject({
    state,
    message,
    conditions: [{ type: 'Available', status: state === 'ready' ? 'True' : 'False' }],
  });
});
