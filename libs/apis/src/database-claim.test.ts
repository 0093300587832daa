import { changeFaults } from '@chandler/schema/validation';
import { expect, test } from 'vitest';
import { DatabaseClaim } from './database-claim.ts';

test.for([
  [{ snapshot: 'a', switch: true }, { snapshot: 'b', switch: true }, 1],
  [{ snapshot: 'a', switch: true }, { time: '2030-01-01T00:00:00Z', switch: true }, 1],
  [{ snapshot: 'a', switch: true }, { snapshot: 'a', switch: true }, 0],
  [{ snapshot: 'a', switch: true }, { snapshot: 'b' }, 0],
  [{ snapshot: 'a' }, { snapshot: 'b', switch: true }, 0],
  [undefined, { snapshot: 'b', switch: true }, 0],
])('a switch that is left over approves no other copy: %j to %j', ([before, after, faults]) => {
  const claimWith = (rollback) => ({
    metadata: { name: 'db' },
    spec: { engine: 'postgres', storageGB: 20, environment: 'staging', ...(rollback && { rollback }) },
  });
  expect(changeFaults(DatabaseClaim, claimWith(before), claimWith(after))).toHaveLength(faults);
});
