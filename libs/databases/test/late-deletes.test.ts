import { describe, expect, test } from 'vitest';
import { finalizeSnapshot, reconcileSnapshot } from '../src/features/snapshots/requests.ts';
import { AwsError } from '../src/model/aws-error.ts';
import { startInstallation } from './installation.ts';
import { TARGETS } from './lifecycle.ts';

/** The next delete times out on its way. Returns what makes it arrive after all. */
function holdUpNextDelete(claim, provider = claim.provider()) {
  let request;
  provider.delete = (...args) => {
    delete provider.delete;
    request = args;
    return Promise.reject(new AwsError('Delete', new DOMException('timed out', 'TimeoutError')));
  };
  return () => provider.delete(...request).catch((error) => error.fault);
}

/** A claim whose database can be deleted only without a snapshot. */
async function broken({ engine, everyClass }) {
  const it = startInstallation({}, { everyClass });
  const claim = await it.withRow({ engine });
  claim.changeInAws({ status: engine === 'redis' ? 'create-failed' : 'failed' });
  claim.mark('skipFinalSnapshot', 'true');
  return { it, claim };
}

describe.for(TARGETS.filter(({ backend }) => !backend.shared))('a delete without a snapshot, of $name', (target) => {
  test("cannot reach the claim's next database if it arrives late, even after a restart", async () => {
    const { it, claim } = await broken(target);
    const arrive = holdUpNextDelete(claim);
    await claim.remove();
    expect([claim.exists(), claim.databases()]).toEqual([false, []]);
    it.restart();

    const next = await claim.reapply();
    await it.wait('15m');

    expect(next.condition('Synced')).toMatchObject({
      reason: 'DeleteInFlight',
      message: expect.stringContaining('until 2030-01-01T00:20:00Z'),
    });
    expect(await arrive()).toBe('not-found');
    await it.wait('5m');
    expect(await next.logsIn()).toBe(true);
  });

  test('holds nothing up once AWS has answered it', async () => {
    const { it, claim } = await broken(target);
    await claim.remove();
    it.restart();
    expect(await (await claim.reapply()).logsIn()).toBe(true);
  });

  test('holds the name if the operator dies while it is on its way', async () => {
    const { it, claim } = await broken(target);
    claim.terminate();
    // After the announcement and the note.
    it.shared.crash = { at: it.shared.writes.length + 2, lands: true };
    await it.settle();
    expect(it.awsWrites().at(-1)).toBe('delete');
    expect((await claim.reapply()).reason()).toBe('DeleteInFlight');
  });
});

test('the name is held too when the database was deleted under another claim that it had moved to', async () => {
  const it = startInstallation();
  const first = await it.withRow();
  const renamed = await it.claim({ movedFrom: { name: 'db' } }, { name: 'renamed' });
  await first.remove();
  renamed.changeInAws({ status: 'failed' });
  renamed.mark('skipFinalSnapshot', 'true');
  renamed.mark('deleteNow', 'renamed');
  holdUpNextDelete(renamed);
  await renamed.remove();

  expect((await first.reapply()).reason()).toBe('DeleteInFlight');
});

test('a claim that returns to a database which such a request may still delete gets no Secret until it is safe', async () => {
  const { it, claim } = await broken({ engine: 'postgres' });
  holdUpNextDelete(claim);
  claim.terminate();
  await it.round();
  claim.changeInAws({ status: 'available' });
  claim.deleteSecret();

  const back = await claim.reapply();
  expect([back.reason(), back.secret()]).toEqual(['DeleteInFlight', undefined]);

  await it.wait('20m');
  expect(back.contents().rows).toEqual(['precious']);
});

test("a late delete cannot reach an Aurora cluster's next instances, although the cluster had a final snapshot", async () => {
  const it = startInstallation({ aurora: {} });
  const claim = await it.withRow();
  holdUpNextDelete(claim);
  await claim.remove();
  expect((await claim.reapply()).reason()).toBe('DeleteInFlight');
});

test.for([
  ['waits if the request to delete the last one got no answer', true, 'DeleteInFlight'],
  ['is taken at once otherwise', false, 'Pending'],
])('a new DatabaseSnapshot of an old name %s', async ([, heldUp, reason]) => {
  const it = startInstallation();
  const claim = await it.withRow();
  const { installation, ports } = it.world;
  const object = {
    metadata: { namespace: 'shop', name: 'nightly' },
    spec: { claimName: 'db', deletionPolicy: 'Delete' },
  };
  const request = { object, claim: claim.object, installation, ports };
  claim.takeSnapshot((await reconcileSnapshot(request)).status.snapshotName);
  object.status = (await reconcileSnapshot(request)).status;
  if (heldUp) holdUpNextDelete(claim, claim.provider().snapshots);

  while (await finalizeSnapshot(request).catch(() => true)) await it.round();
  object.status = undefined;

  expect([await claim.snapshots(), (await reconcileSnapshot(request)).reason]).toEqual([[], reason]);
  await it.wait('20m');
  expect((await reconcileSnapshot(request)).reason).toBe('Pending');
});
