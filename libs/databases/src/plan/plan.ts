import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { annotationRefusal, asksToRetain } from './annotations.ts';
import { planDeletion } from './deletion.ts';
import { planLifecycle } from './lifecycle.ts';
import { holdingFor } from './holder.ts';
import { windDown } from './operations.ts';
import { locationOf, mismatch, tieTo, wasReady, type Situation } from './situation.ts';
import { progressing, refused, safe, type Plan, type Step } from './steps.ts';

/**
 * What to do next for a claim, and how it stands. Pure: take the first step, add what it found to the situation, and
 * ask again, until no step is left.
 */
export function plan(situation: Situation): Plan {
  const { steps, verdict } = decide(situation);
  const outcomes = steps.map((step) => situation.attempts.get(step.id));
  const untried = steps.filter((_, place) => outcomes[place] === undefined);

  const location = locationOf(situation);
  if (location && restsOnListing(situation, untried[0], verdict.serving)) {
    return { steps: [safe('confirm', { do: 'confirm', location })], verdict };
  }
  const refusals = outcomes.filter((outcome) => typeof outcome === 'object');
  const refusal = refusals.find(({ passes }) => !passes) ?? refusals[0];
  if (refusal) return { steps: untried, verdict: refused(refusal, verdict.serving).verdict };
  // A step that was taken but is still wanted has yet to show in AWS.
  return { steps: untried, verdict: untried.length < steps.length ? { ...verdict, poll: true } : verdict };
}

/** Whether we are about to act, or to give bad news, on the word of a listing that may be stale. */
function restsOnListing(situation: Situation, next: Step | undefined, serving: boolean): boolean {
  const { seen } = situation;
  if (!seen || seen.confirmed) return false;
  if (next) return !next.trustsListing;
  return (wasReady(situation) && !serving) || (!!seen.database && tieTo(seen.database, situation) === 'foreign');
}

function decide(situation: Situation): Plan {
  const { claim, record, cluster } = situation;
  const misspelt = annotationRefusal(claim);
  if (misspelt) return refused(misspelt, wasReady(situation));
  if (!claim.metadata.deletionTimestamp) return planLifecycle(situation);
  const holds = record?.holder === cluster && record.state !== 'deleted' && !mismatch(situation);
  const stopping = holds && holdingFor(situation).holder === cluster ? windDown(situation, record) : [];
  if (!claim.spec.deletionProtection || asksToRetain(claim)) {
    return stopping.length > 0
      ? progressing('Deleting', 'Stopping work under way', wasReady(situation), ...stopping)
      : planDeletion(situation);
  }

  // A protected claim goes on serving while it is terminating, but gets no new database and no new job.
  const { steps, verdict } = planLifecycle(situation);
  const message = `The claim is protected, so nothing is deleted. Set spec.deletionProtection to false to delete the database, or annotate the claim with ${CLAIM_ANNOTATIONS.deletionPolicy}=Retain to keep it`;
  return {
    steps: [
      ...stopping,
      ...steps.filter(({ id }) => !['begin', 'create', 'adopt', 'report-missing', 'lock'].includes(id)),
    ],
    verdict: { state: 'stalled', reason: 'DeletionProtected', message, serving: verdict.serving },
  };
}
