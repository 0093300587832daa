import { describe, expect, test } from 'vitest';
import { AwsError } from '../src/model/aws-error.ts';
import { stateOf } from '../src/monitoring/state.ts';
import { startInstallation } from './installation.ts';

/** A refused request is sent again at each look, so it never settles. */
async function tryOnce(it, claim, change) {
  claim.change(change);
  await it.round();
}

describe('after a restore of a lost database that AWS refuses', () => {
  async function refusedRestore() {
    const it = startInstallation({ quota: { storageGB: 50 } });
    const claim = await it.withRow({ storageGB: 30 });
    const rival = await it.claim({ storageGB: 40 }, { name: 'rival' });
    claim.takeSnapshot('friday');
    claim.vanish();
    await it.settle();
    await tryOnce(it, claim, { restoreFrom: { claim: 'db' } });
    return { claim, rival };
  }

  test('the claim says what to do, and still counts as lost', async () => {
    const { claim } = await refusedRestore();
    expect(claim.condition('Stalled')).toMatchObject({
      reason: 'RestoreRefused',
      message: expect.stringContaining('restore one of its snapshots'),
    });
    expect([stateOf(claim.object), claim.condition('Degraded').message]).toEqual([
      'lost',
      expect.stringContaining('friday (2029-12-31T23:59:00Z)'),
    ]);
    await claim.edit({ restoreFrom: { awsSnapshot: 'friday' } });
    expect([stateOf(claim.object), claim.condition('Degraded').status]).toEqual(['serving', 'False']);
  });

  test('its quota is kept for the next source, even past one that does not exist', async () => {
    const { claim, rival } = await refusedRestore();
    await claim.edit({ restoreFrom: { awsSnapshot: 'fridya' } });
    await claim.edit({ restoreFrom: { awsSnapshot: 'friday' } });
    expect([claim.contents().rows, rival.reason()]).toEqual([['precious'], 'QuotaExceeded']);
  });

  test('giving up the restore does not start empty unasked, and keeps the quota for the next one', async () => {
    const { claim, rival } = await refusedRestore();
    await claim.edit({ restoreFrom: undefined });
    expect([claim.reason(), rival.reason()]).toEqual(['DatabaseMissing', 'QuotaExceeded']);
    await claim.edit({ restoreFrom: { awsSnapshot: 'friday' } });
    expect(claim.contents().rows).toEqual(['precious']);
  });

  test('giving up the restore starts empty with consent', async () => {
    const { claim } = await refusedRestore();
    await claim.edit({ restoreFrom: undefined });
    await claim.annotate('startEmpty', claim.condition('Stalled').message.match(/start-empty=(\w+)/)[1]);
    expect([claim.reason(), claim.contents().rows]).toEqual(['Provisioned', []]);
  });

  test('deleting the claim after that frees the quota', async () => {
    const { claim, rival } = await refusedRestore();
    await claim.edit({ restoreFrom: undefined });
    await claim.remove();
    expect([claim.exists(), rival.reason()]).toEqual([false, 'Provisioned']);
  });
});

test.for([
  ['is refused if the backups have passed it', '00:50', 'RollbackRefused'],
  ['waits if the backups have yet to reach it', '00:58', 'WaitingForAws'],
])('a rollback to a recent time that AWS rejects %s', async ([, time, reason]) => {
  const it = startInstallation();
  const claim = await it.withRow();
  await it.wait('1h');
  claim.changeInAws({ restorableUntil: Date.parse('2030-01-01T00:55:00Z') });
  const rejection = Object.assign(new Error('The restore time is out of range'), {
    name: 'InvalidParameterValue',
    $fault: 'client',
  });
  claim.provider().create = () => Promise.reject(new AwsError('Restore', rejection));

  await tryOnce(it, claim, { rollback: { time: `2030-01-01T${time}:00Z` } });

  expect(claim.reason()).toBe(reason);
});
