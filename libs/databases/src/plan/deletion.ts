import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { snapshotNameOf } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { asksToRetain, consentsToNoSnapshot } from './annotations.ts';
import { whileCreateInFlight } from './creation.ts';
import { holdingFor, mayRecover, takeoverStep } from './holder.ts';
import { planRecovery } from './lifecycle.ts';
import { locationOf, mismatch, tieTo, wasReady, type Situation } from './situation.ts';
import { progressing, refused, safe, save, type Plan, type Refusal, type Step } from './steps.ts';

const RELEASED: Plan = { steps: [], verdict: { state: 'released', reason: 'Released', message: '', serving: false } };

const deleting = (message: string, ...steps: Step[]): Plan => progressing('Deleting', message, false, ...steps);

/** The plan for a claim that is being deleted and is not protected. It lets go only of what is safe or not ours. */
export function planDeletion(situation: Situation): Plan {
  const { claim, policy, record, cluster, seen } = situation;
  const live = record?.state === 'deleted' ? undefined : record;
  const location = locationOf(situation);
  // Nothing is made before a record is stored, so with no record and no memory of a database there is none.
  if (!location || (!live && !claim.status?.location) || mismatch(situation)) return RELEASED;

  const classPolicy = policy ? policy.spec.deletionPolicy : record?.deletionPolicy;
  const retain = asksToRetain(claim) || classPolicy === 'Retain';
  if (live) {
    if (live.state === 'retained' || holdingFor(situation).holder !== cluster) return RELEASED;
    const takeover = takeoverStep(situation, live);
    if (takeover) return deleting('Becoming the holder', takeover);
    if (retain && live.state === 'created') return retaining(live);
  }

  if (!seen)
    return progressing('Deleting', 'Asking AWS', wasReady(situation), safe('confirm', { do: 'confirm', location }));
  const { database } = seen;
  const tie = database && tieTo(database, situation);
  if (!database || tie === 'foreign') return live ? planTombstone(situation, live, tie) : RELEASED;
  if (healthOf(database).group === 'deleting') return deleting(`AWS is deleting ${database.identifier}`);
  // The password must be safe in Vault first: it opens the final snapshot too.
  if (tie === 'unrecorded' || !live)
    return mayRecover(situation) ? planRecovery(situation, location, database) : RELEASED;
  return retain ? retaining(live) : planRemoval(situation, live, database);
}

function retaining(record: ClaimRecord): Plan {
  const message = `${record.identifier} and its Vault record are kept; a later claim of this name gets them back`;
  const notice = { type: 'Normal', reason: 'Retained', message } as const;
  return deleting(message, save('retain', { ...record, state: 'retained', finalSnapshot: undefined }, { notice }));
}

function planTombstone(situation: Situation, record: ClaimRecord, tie: string | undefined): Plan {
  const { identifier, finalSnapshot } = record;
  const message = finalSnapshot
    ? `${identifier} is deleted; its final snapshot is ${finalSnapshot}`
    : `The claim has no database left in AWS`;
  const notice = { type: 'Normal', reason: 'Deleted', message } as const;
  const wait = tie === 'foreign' ? undefined : whileCreateInFlight(situation);
  if (wait) return wait;

  const keep = situation.policy?.spec.finalSnapshots?.keep ?? Infinity;
  const older = [...new Set(record.earlier.flatMap((earlier) => earlier.finalSnapshot ?? []))];
  const names = finalSnapshot ? older.slice(0, Math.max(0, older.length + 1 - keep)) : [];
  const pruning = situation.attempts.get('prune-final');
  if (finalSnapshot && names.length > 0 && !pruning) {
    return deleting(message, {
      id: 'prune-final',
      do: 'prune-final',
      impact: 'destructive',
      newest: finalSnapshot,
      names,
    });
  }
  // Snapshots that could not be pruned now are tried again at the next deletion.
  const earlier = record.earlier.filter((each) => pruning !== 'done' || !names.includes(each.finalSnapshot ?? ''));
  return deleting(message, save('tombstone', { ...record, state: 'deleted', earlier }, { notice }));
}

function planRemoval(situation: Situation, record: ClaimRecord, database: Database): Plan {
  const { claim, attempts, unique } = situation;
  const { identifier, status } = database;
  const { group, passing } = healthOf(database);
  const served = record.resourceId !== undefined;
  const { deletionProtection } = database.settings;

  // Of all the passing statuses, AWS deletes only an RDS instance that is still being created.
  const abortable = group === 'creating' && !served && record.engine !== 'redis' && !deletionProtection;
  if (passing && !abortable) return deleting(`Waiting to delete ${identifier}, which is ${status}`);
  if (deletionProtection) {
    const lift = safe('protection', { do: 'modify', settings: { deletionProtection: false }, immediately: false });
    return deleting(`Lifting AWS's protection of ${identifier}`, lift);
  }

  const attempt = attempts.get('delete');
  const obstacle =
    group === 'broken' || abortable ? `it is ${status}` : typeof attempt === 'object' && snapshotObstacle(attempt);
  if (obstacle && served && !consentsToNoSnapshot(claim)) {
    const message = `AWS can take no final snapshot of ${identifier}: ${obstacle}. Remove the cause or, to delete it without one, annotate the claim with ${CLAIM_ANNOTATIONS.skipFinalSnapshot}=true`;
    return refused({ reason: 'FinalSnapshotImpossible', message }, healthOf(database).serving === true);
  }

  // Saved first: the check-and-set proves that we still hold it, and the tombstone will name the right snapshot.
  const finalSnapshot = obstacle ? undefined : (record.finalSnapshot ?? snapshotNameOf(record, 'final', unique));
  const suffix = obstacle ? '-without-snapshot' : '';
  const message = `Deleting ${identifier} ${finalSnapshot ? `with the final snapshot ${finalSnapshot}` : 'without a final snapshot'}`;
  if (record.state !== 'deleting' || record.finalSnapshot !== finalSnapshot) {
    return deleting(message, save(`announce${suffix}`, { ...record, state: 'deleting', finalSnapshot }));
  }
  return deleting(message, {
    id: `delete${suffix}`,
    do: 'delete',
    impact: 'destructive',
    deletion: { finalSnapshot, keepBackups: served && (record.environment === 'production' || !finalSnapshot) },
    notice: { type: obstacle && served ? 'Warning' : 'Normal', reason: 'Deleting', message },
  });
}

function snapshotObstacle({ reason, message }: Refusal): string | false {
  return reason === 'FinalSnapshotImpossible' && message;
}
