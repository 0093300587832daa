import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { keyOf } from '@chandler/kube';
import { shouldHold } from '../../core/holder.ts';
import { mismatch } from '../../core/placement.ts';
import { credentialsOf, secretRevisionOf, workingLogin } from '../../core/secret.ts';
import { Outdated } from '../../model/errors.ts';
import type { ClaimRef } from '../../model/names.ts';
import type { Stored } from '../../model/ports.ts';
import { servingOf, unlessDeleted, type ClaimRecord } from '../../model/record.ts';
import type { Run } from '../../model/run.ts';
import { annotationOf, Finding, wasReady, type Situation } from '../../model/situation.ts';
import type { Credentials } from '../../model/sql-port.ts';
import { progressing, refused, save, step, type Plan } from '../../model/step.ts';
import { logins } from '../logins/state.ts';
import { takeOver } from './transfer.ts';

/** Renames in a row are followed this far. */
const MAX_HOPS = 8;

/** The record of the claim in this namespace that has the database now. */
type Present = Stored<ClaimRecord> & { ref: ClaimRef };
const PRESENT = new Finding<Present>();

type Pointer = NonNullable<ClaimRecord['movedTo']>;

/**
 * The plan for a claim whose database another has. After a rename its Secret follows the new claim's, and if that
 * claim goes, as when the rename is reverted, the database comes back.
 */
export function planMovedAway(situation: Situation, record: ClaimRecord, pointer: Pointer): Plan {
  const { id, successors } = situation;
  const present = PRESENT.of(situation);
  const moving = (next: Plan['steps'][number]): Plan =>
    progressing('Moving', 'Following the database', wasReady(situation), next);
  if (!present) return moving(step('follow-move', 'read', (run) => follow(pointer, run)));

  const moveBack = (): Plan =>
    moving(
      step('move-back', 'claim', (run) => run.ports.mutex.run('moves', () => takeOver(present.ref, present, run))),
    );
  const mayHave = (theirs: ClaimRecord): boolean => {
    const asIfOwn = { ...situation, record: { ...theirs, movedTo: undefined } };
    return present.ref.namespace === id.namespace && !mismatch(asIfOwn) && shouldHold(asIfOwn);
  };

  if (!pointer.complete && !hasArrived(id, record, present.record)) {
    // The move was cut short. If its claim has gone, nobody will finish it.
    const abandoned = successors.length === 0 && record.holder === situation.installation.cluster;
    if (!abandoned)
      return refused({ reason: 'Moving', message: `The database is moving to ${keyOf(pointer)}` }, wasReady(situation));
    return moving(
      step('unfreeze', 'claim', (run) => run.ports.mutex.run('moves', () => unfreeze(record, pointer, run))),
    );
  }

  const theirs = present.record;
  // The way back was cut short, after its first write.
  if (theirs?.movedTo?.complete === false && keyOf(theirs.movedTo) === keyOf(id) && mayHave(theirs)) return moveBack();
  if (!theirs || theirs.movedTo || pointer.adopted || present.ref.namespace !== id.namespace) {
    const message =
      'The database has gone to another claim, and its credentials end. Delete this claim, which deletes nothing; a new one needs another name';
    return refused({ reason: 'MovedAway', message }, false);
  }
  const asIfOwn = { ...situation, record: theirs };
  const { phase } = servingOf(theirs).life;
  if ((phase === 'waiting' || phase === 'retained') && mayHave(theirs)) return moveBack();
  // Its snapshots are then offered as this claim's own.
  if (phase === 'deleted') return moving(save('inherit-tombstone', theirs, { intent: 'claim' }));

  const login = followedLogin(situation);
  const serving = login !== undefined;
  // A Website that still binds this claim rolls its Pods by it.
  const status = login && { secretRevision: secretRevisionOf(asIfOwn, login) };
  const leak = annotationOf(situation, CLAIM_ANNOTATIONS.leaked);
  if (
    leak !== undefined &&
    leak !== logins.of(servingOf(theirs)).leak &&
    leak !== situation.claim.status?.rotation?.leakAnswered
  ) {
    const message = `The leak is not answered, because the database has moved; put ${CLAIM_ANNOTATIONS.leaked}=${leak} on ${present.ref.name}`;
    const plan = refused({ reason: 'MovedAway', message }, serving);
    return { ...plan, verdict: { ...plan.verdict, status } };
  }
  const message = `The database has moved to ${present.ref.name}. This claim's Secret follows it; deleting this claim deletes nothing`;
  return {
    steps: [],
    verdict: { state: serving ? 'ready' : 'progressing', reason: 'Moved', message, serving, poll: true, status },
  };
}

/** Whether the move out of this claim's `frozen` record has made its second write. */
function hasArrived(id: ClaimRef, frozen: ClaimRecord, theirs: ClaimRecord | undefined): boolean {
  if (!theirs) return false;
  const { incarnation, formerClaims = [] } = servingOf(frozen);
  const same = Object.values(theirs.resources).find((each) => each.incarnation === incarnation);
  if (!theirs.movedTo) return same !== undefined;
  // One that points here may be left from an earlier move. Each move adds a former claim.
  return keyOf(theirs.movedTo) !== keyOf(id) || (same?.formerClaims ?? []).length > formerClaims.length;
}

/** A move that was under way may have made its second write since. */
async function unfreeze(record: ClaimRecord, pointer: Pointer, run: Run): Promise<undefined> {
  const present = await presentOf(pointer, run);
  if (hasArrived(run.situation.id, record, present.record)) throw new Outdated('the database has moved meanwhile');
  return run.save({ ...record, movedTo: undefined });
}

async function follow(pointer: Pointer, run: Run): Promise<undefined> {
  run.found(PRESENT, await presentOf(pointer, run));
}

async function presentOf(pointer: Pointer, run: Run): Promise<Present> {
  const { id } = run.situation;
  let ref: ClaimRef = pointer;
  let stored = await run.ports.records.read(ref);
  for (let hops = 0; hops < MAX_HOPS && ref.namespace === id.namespace; hops++) {
    const next = stored.record?.movedTo;
    if (!next || next.adopted || keyOf(next) === keyOf(id)) break;
    ref = next;
    stored = await run.ports.records.read(ref);
  }
  return { ...stored, ref: { namespace: ref.namespace, name: ref.name } };
}

/** What the Secret of a claim that has been renamed is to hold. */
export function followedLogin(situation: Situation): Credentials | undefined {
  const { id, record } = situation;
  const present = record?.movedTo && !record.movedTo.adopted ? PRESENT.of(situation) : undefined;
  const theirs = present?.ref.namespace === id.namespace ? unlessDeleted(present.record) : undefined;
  const resource = theirs && !mismatch({ ...situation, record: theirs }) ? servingOf(theirs) : undefined;
  const login = resource?.life.phase === 'serving' ? workingLogin(situation, resource) : undefined;
  return resource && login && credentialsOf(situation, resource, login);
}
