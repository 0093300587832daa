import { CLAIM_FINALIZER, classNameOf, DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { defineController, intentChanged, watch } from '@chandler/controller';
import { Namespace, Secret } from '@chandler/kube';
import { converge } from './converge.ts';
import type { Services } from './services.ts';
import { failureOutcome } from './status.ts';

export const claimController = defineController({
  for: DatabaseClaim,
  owns: [Secret],
  reads: [Namespace],
  indexes: { class: (claim) => [classNameOf(claim)] },
  watches: [
    watch(DatabaseClass, { when: intentChanged, map: (policy, indexed) => indexed('class', policy.metadata.name) }),
  ],

  concurrency: 5,
  backoff: { minMs: 5000, maxMs: 300_000 },
  // An account that hangs then holds up only its own claims.
  lane(claim, { cached }, { config }: Services) {
    const account = claim.status?.location ?? cached(DatabaseClass, { name: classNameOf(claim) })?.spec;
    return [account?.region ?? config.defaultRegion, account?.roleArn].join();
  },

  async reconcile(claim, context, services) {
    const outcome = await converge(claim, context, services);
    if (outcome.state === 'released') throw new Error('the plan released a claim that is not being deleted');
    return outcome;
  },
  finalizer: { name: CLAIM_FINALIZER, finalize: converge },
  onFailure: failureOutcome,
});
