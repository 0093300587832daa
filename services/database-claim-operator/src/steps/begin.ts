import {
  consentsToRestore,
  consentsToStartEmpty,
  newPassword,
  newRecord,
  type ClaimRecord,
  type Location,
  type Refusal,
  type Step,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { listSnapshots, snapshotsOf, waysForward } from './observe.ts';
import { restoreSource } from './restore-source.ts';
import { vaultIdFor } from './vault-identity.ts';

/** Stores the password of a database that AWS has yet to hear of. */
export async function begin(step: Extract<Step, { do: 'begin' }>, pass: Pass): Promise<Refusal | undefined> {
  const { situation, services } = pass;
  const { id, claim, policy, record: previous } = situation;
  const { location } = step;
  const vault = await vaultIdFor(location, pass);
  if (typeof vault !== 'string') return vault;

  // A create that was sent before may yet land, with the password that it was given.
  const resumed = previous?.state === 'creating' ? previous : undefined;
  const { password = newPassword(), incarnation = situation.unique } = resumed ?? {};
  const record = newRecord(situation, { location, vault, password, incarnation });
  const store = (start: Partial<ClaimRecord>): Promise<Refusal | undefined> => {
    const storageGB = Math.max(claim.spec.storageGB, start.storageGB ?? 0);
    return services.quota.admit(planned(policy), { ...id, storageGB, growing: !!resumed }, async () => {
      await pass.save({ ...record, ...start, storageGB });
      if (!resumed) services.past.noteCreate(id, 'none-sent');
      return undefined;
    });
  };
  if (resumed)
    return store(
      resumed.restore ? { restore: resumed.restore, reset: resumed.reset, storageGB: resumed.storageGB } : {},
    );

  const choice = step.mayPassOverSnapshots ? undefined : await choiceAboutSnapshots(location, pass);
  if (typeof choice === 'object') return choice;
  if (step.restores && choice !== 'start-empty') {
    const source = await restoreSource(location, pass);
    if ('reason' in source) return source;
    // RDS restores the source's password too. ElastiCache takes a new token at once.
    return store({
      restore: source.from,
      reset: location.engine === 'redis' ? undefined : 'due',
      storageGB: source.storageGB,
    });
  }

  const refusal = await store({});
  if (!refusal && previous?.finalSnapshot) {
    const message = `Starting empty; the earlier database's final snapshot is ${previous.finalSnapshot}`;
    pass.context.event({ type: 'Warning', reason: 'StartingEmpty', message });
  }
  return refusal;
}

/** AWS is asked even without a tombstone, which may have been lost. Undefined if nothing stands in the way. */
async function choiceAboutSnapshots(location: Location, pass: Pass): Promise<'start-empty' | Refusal | undefined> {
  const { claim, record } = pass.situation;
  const where = record?.resourceId === undefined ? location : record;
  const snapshots = (await snapshotsOf(where, pass)).filter(({ manual }) => manual);
  const [newest] = snapshots;
  if (!newest || (claim.spec.restoreFrom && consentsToRestore(claim, newest.name))) return undefined;
  if (consentsToStartEmpty(claim, newest.name)) return 'start-empty';
  const message = `An earlier database of this claim left snapshots: ${listSnapshots(snapshots)}. ${waysForward(newest.name, pass)}`;
  return { reason: 'FinalSnapshotExists', message };
}
