import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import {
  consentsToStartEmpty,
  newPassword,
  newRecord,
  type Location,
  type Refusal,
  type Step,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { listSnapshots, snapshotsOf } from './observe.ts';
import { vaultIdFor } from './vault-identity.ts';

/** Stores the password of a database that AWS has yet to hear of. */
export async function begin(step: Extract<Step, { do: 'begin' }>, pass: Pass): Promise<Refusal | undefined> {
  const { situation, services } = pass;
  const { id, claim, policy, record: previous } = situation;
  const { location } = step;
  const vault = await vaultIdFor(location, pass);
  if (typeof vault !== 'string') return vault;

  const resumed = previous?.state === 'creating' ? previous : undefined;
  const request = { ...id, storageGB: claim.spec.storageGB, growing: resumed !== undefined };
  return services.quota.admit(planned(policy), request, async () => {
    const refusal = step.mayPassOverSnapshots ? undefined : await earlierSnapshots(location, pass);
    if (refusal) return refusal;

    // A create that was sent before may yet land, with the password that it was given.
    const { password = newPassword(), incarnation = situation.unique } = resumed ?? {};
    await pass.save(newRecord(situation, { location, vault, password, incarnation }));
    if (!resumed) services.past.noteCreate(id, 'none-sent');
    if (previous?.finalSnapshot) {
      const message = `Starting empty; the earlier database's final snapshot is ${previous.finalSnapshot}`;
      pass.context.event({ type: 'Warning', reason: 'StartingEmpty', message });
    }
    return undefined;
  });
}

/** AWS is asked even without a tombstone, which may have been lost. */
async function earlierSnapshots(location: Location, pass: Pass): Promise<Refusal | undefined> {
  const { claim, record } = pass.situation;
  const where = record?.resourceId === undefined ? location : record;
  const snapshots = (await snapshotsOf(where, pass)).filter(({ manual }) => manual);
  const [newest] = snapshots;
  if (!newest || consentsToStartEmpty(claim, newest.name)) return undefined;
  return {
    reason: 'FinalSnapshotExists',
    message: `An earlier database of this claim left snapshots: ${listSnapshots(snapshots)}. Restore one under the name ${location.identifier} or, to start empty, annotate the claim with ${CLAIM_ANNOTATIONS.startEmpty}=${newest.name}`,
  };
}
