import { classRefusal } from '../desired/policy.ts';
import type { Location } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import { hasWorkingLogin, type ClaimRecord } from '../vault/record.ts';
import { planAbsent, planAdoption, placementRefusal } from './creation.ts';
import { holdingFor, notHolderMessage, takeoverStep } from './holder.ts';
import { locationOf, mismatch, tieTo, wasReady, type Situation } from './situation.ts';
import { progressing, refused, safe, save, type Plan } from './steps.ts';
import { unwell } from './unwell.ts';
import { planUpkeep } from './upkeep.ts';

/** The plan for a claim that is to have a database: first whose it is and whether it exists, then its upkeep. */
export function planLifecycle(situation: Situation): Plan {
  const { claim, policy, record, seen } = situation;
  const ready = wasReady(situation);
  const live = record?.state === 'deleted' ? undefined : record;

  const wrongKind = mismatch(situation);
  if (wrongKind) return refused(wrongKind, false);
  const location = locationOf(situation);
  // A claim that may not use its class, and has no database, learns nothing about AWS.
  const barred = live || claim.status?.location ? undefined : classRefusal(claim, policy);
  if (barred || !location) return refused(barred ?? placementRefusal(situation), false);

  const takeover = live && takeoverStep(situation, live);
  if (takeover) return progressing('TakingOver', 'Becoming the holder', ready, takeover);
  if (!seen) {
    const look = safe('look', { do: 'look', location }, { trustsListing: true });
    return progressing('Provisioning', 'Looking for the database', ready, look);
  }

  const { database } = seen;
  if (!database) return planAbsent(situation, location);
  const tie = tieTo(database, situation);
  if (tie === 'foreign') return planForeign(situation, database);
  if (tie === 'unrecorded' || !live) return planRecovery(situation, location, database);
  if (holdingFor(situation).holder !== situation.cluster) return planAsGuest(situation, live, database);
  return planReturn(live, database) ?? planUpkeep(situation, live, database);
}

function planForeign(situation: Situation, { identifier }: Database): Plan {
  if (situation.claim.spec.adopt) return planAdoption(situation);
  const message = `${identifier} exists in AWS but is not this claim's, so it is left alone; adopt it, remove it, or give the claim another name`;
  return refused({ reason: 'DatabaseNotOurs', message }, false);
}

export function planRecovery(situation: Situation, location: Location, database: Database): Plan {
  // A password can be tried only on a database that takes connections.
  const problem = unwell(database, false);
  if (problem) return { steps: [], verdict: problem };
  const step = safe('recover', { do: 'recover', location });
  return progressing('Recovering', 'Rebuilding the Vault record', wasReady(situation), step);
}

function planAsGuest(situation: Situation, record: ClaimRecord, database: Database): Plan {
  const usable = hasWorkingLogin(record);
  const verdict = unwell(database, usable) ?? {
    state: usable ? 'ready' : 'progressing',
    reason: 'NotHolder',
    message: notHolderMessage(situation),
    serving: usable,
  };
  // The holder's writes to Vault announce nothing here.
  return { steps: [], verdict: { ...verdict, poll: true } };
}

/** A claim comes back to a database that an earlier one retained or began to delete. */
function planReturn(record: ClaimRecord, database: Database): Plan | undefined {
  if (record.state !== 'retained' && record.state !== 'deleting') return undefined;
  if (healthOf(database).group === 'deleting') {
    return progressing('Provisioning', `Waiting for AWS to finish deleting the earlier ${record.identifier}`, false);
  }
  const message = `Reconnected to ${record.identifier}`;
  const state = record.resourceId === undefined ? 'creating' : 'created';
  const notice = { type: 'Normal', reason: 'Reconnected', message } as const;
  return progressing(
    'Provisioning',
    message,
    false,
    save('return', { ...record, state, finalSnapshot: undefined }, { notice }),
  );
}
