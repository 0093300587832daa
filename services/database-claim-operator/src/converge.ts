import type { DatabaseClaim } from '@chandler/apis';
import type { Outcome, Released } from '@chandler/controller';
import { AwsError, plan, schedulesWork, VaultError, type Verdict } from '@chandler/databases';
import { Pass, type ClaimContext } from './pass.ts';
import { publishSecret } from './secret.ts';
import type { Services } from './services.ts';
import { failureOutcome, outcomeOf } from './status.ts';
import { takeStep } from './steps/take-step.ts';

/** A worker or another cluster may write the record while we plan. */
const MAX_RACES = 3;

/** Takes the planner's steps until none is left, then writes the Secret and says how the claim stands. */
export async function converge(
  claim: DatabaseClaim,
  context: ClaimContext,
  services: Services,
): Promise<Outcome<DatabaseClaim> | Released> {
  for (let races = 0; ; races++) {
    try {
      return await makePass(await Pass.begin(claim, context, services));
    } catch (error) {
      if (!(error instanceof AwsError || error instanceof VaultError)) throw error;
      if (error instanceof VaultError && error.lostRace && races < MAX_RACES) continue;
      const reason = error instanceof VaultError ? 'VaultFailed' : error.wasRead ? 'DescribeFailed' : 'AwsFailed';
      const { message } = error;
      context.event({ type: 'Warning', reason, message });
      return failureOutcome(claim, { state: 'retrying', reason, message });
    }
  }
}

async function makePass(pass: Pass): Promise<Outcome<DatabaseClaim> | Released> {
  const { situation, services } = pass;
  // The Secret needs only the record, so it comes back even while AWS is unreachable.
  const verdict = await takeSteps(pass).catch(async (error: unknown) => {
    if (!(error instanceof VaultError && error.lostRace)) await publishSecret(pass);
    throw error;
  });
  if (verdict.state === 'released') {
    services.forget(situation.id);
    return { state: 'released' };
  }
  const secret = await publishSecret(pass);
  const operation = schedulesWork(situation) ? situation.record?.operation : undefined;
  const holdup = operation && (await services.jobs.submit(situation, operation));
  return outcomeOf({ ...verdict, state: verdict.state }, situation, { secret, holdup });
}

async function takeSteps(pass: Pass): Promise<Verdict> {
  for (;;) {
    const { steps, verdict } = plan(pass.situation);
    const [step] = steps;
    if (!step) return verdict;
    const refusal = await takeStep(step, pass);
    pass.situation.attempts.set(step.id, refusal ?? 'done');
    if (refusal || !step.notice) continue;
    pass.context.event(step.notice);
    pass.services.metrics.noticed(step.notice.reason, pass.situation.claim);
  }
}
