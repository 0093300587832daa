import type { Database } from '../model/database.ts';
import { healthOf } from '../model/health.ts';
import { unlessDeleted, withResource } from '../model/record.ts';
import type { Life } from '../model/resource.ts';
import { servingRole, wasReady, type Situation, type View } from '../model/situation.ts';
import { progressing, refused, save, type Plan } from '../model/step.ts';
import { normal, verdictOn, type Verdict } from '../model/verdict.ts';
import { abandonment } from './abandonment.ts';
import { classRefusal } from './class-rules.ts';
import { planAbsent, planAdoption } from './creation.ts';
import { notHolder, shouldHold, takeoverStep } from './holder.ts';
import { lateDeleteRefusal } from './late-deletes.ts';
import { lookStep } from './observe.ts';
import { ownershipOf, viewOf } from './ownership.ts';
import { locationOf, mismatch, placementRefusal } from './placement.ts';
import { planRecovery } from './recovery.ts';
import { workingLogin } from './secret.ts';
import { unhealthyVerdict } from './unhealthy.ts';
import { planUpkeep } from './upkeep.ts';

/** The plan for a claim that is to have a database: first whose it is and whether it exists, then its upkeep. */
export function planLifecycle(situation: Situation): Plan {
  const { claim, record } = situation;
  const ready = wasReady(situation);
  const live = unlessDeleted(record);

  const diverted = situation.installation.catalogue.features
    .map((feature) => feature.divert?.(situation))
    .find(Boolean);
  if (diverted) return diverted;
  const wrongKind = mismatch(situation);
  if (wrongKind) return refused(wrongKind, false);
  const location = locationOf(situation);
  // A claim that may not use its class, and has no database, learns nothing about AWS.
  const barred = live || claim.status?.location ? undefined : classRefusal(situation);
  if (barred || !location) return refused(barred ?? placementRefusal(situation), false);

  const takeover = live && takeoverStep(situation, live);
  if (takeover) return progressing('TakingOver', 'Becoming the holder', ready, takeover);
  const role = servingRole(situation);
  const seen = situation.seen.get(role);
  if (!seen) return progressing('Provisioning', 'Looking for the database', ready, lookStep(role));

  const { database } = seen;
  if (!database) return planAbsent(situation, location);
  if (ownershipOf(database, situation) === 'foreign') return planForeign(situation, database);
  const view = viewOf(situation);
  if (!view) return planRecovery(situation, location, database);
  return shouldHold(situation) ? (planReturn(view) ?? planUpkeep(view)) : planAsGuest(view);
}

function planForeign(situation: Situation, { identifier }: Database): Plan {
  if (situation.claim.spec.adopt) return planAdoption(situation);
  const message = `${identifier} exists in AWS but is not this claim's, so it is left alone; adopt it, remove it, or give the claim another name`;
  return refused({ reason: 'DatabaseNotOurs', message }, false);
}

/** Of the holder's steps, a guest is allowed those that only read. */
function planAsGuest(view: View): Plan {
  const { situation, resource, database } = view;
  const serving = workingLogin(situation, resource) !== undefined;
  const state = serving ? 'ready' : 'progressing';
  const abandoned = abandonment(view);
  const verdict: Verdict = unhealthyVerdict(database, serving) ??
    (abandoned && verdictOn(abandoned, serving)) ?? { ...notHolder(situation), state, serving };
  // The holder's writes to Vault announce nothing here.
  return { steps: serving ? planUpkeep(view).steps : [], verdict: { ...verdict, poll: true } };
}

/** A claim comes back to a database that an earlier one left behind, or began to delete. */
function planReturn({ situation, record, resource, database }: View): Plan | undefined {
  const { phase, served } = resource.life;
  if (phase === 'creating' || phase === 'serving') return undefined;
  const { identifier } = database;
  if (healthOf(database).group === 'deleting') {
    return progressing('Provisioning', `Waiting for AWS to finish deleting the earlier ${identifier}`, false);
  }
  const doomed = lateDeleteRefusal(situation, identifier);
  if (doomed) return refused(doomed, false);
  const message = `Reconnected to ${identifier}`;
  const life: Life = served ? { phase: 'serving', served } : { phase: 'creating' };
  const step = save('return', withResource(record, { ...resource, life }), {
    notice: normal('Reconnected', message),
    says: `reconnect to the ${phase === 'retained' ? 'retained' : 'undeleted'} ${identifier}, with its data and password`,
  });
  return progressing('Provisioning', message, false, step);
}
