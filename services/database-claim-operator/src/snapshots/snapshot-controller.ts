import { CLAIM_FINALIZER, DatabaseClaim, DatabaseSnapshot } from '@chandler/apis';
import { defineController, watch } from '@chandler/controller';
import { keyOf, Namespace } from '@chandler/kube';
import { finalizeSnapshot, reconcileSnapshot } from './snapshot-life.ts';

export const snapshotController = defineController({
  for: DatabaseSnapshot,
  reads: [Namespace],
  indexes: { claim: ({ metadata, spec }) => [keyOf({ namespace: metadata.namespace, name: spec.claimName })] },
  watches: [
    watch(DatabaseClaim, {
      map: ({ metadata }, indexed) => indexed('claim', keyOf(metadata)),
      when: (before, after) =>
        before.status?.operation !== after.status?.operation || before.status?.phase !== after.status?.phase,
    }),
  ],

  concurrency: 5,
  backoff: { minMs: 5000, maxMs: 300_000 },
  lane({ metadata, spec }, { cached }) {
    const location = cached(DatabaseClaim, { namespace: metadata.namespace, name: spec.claimName })?.status?.location;
    return [location?.region, location?.roleArn].join();
  },

  reconcile: reconcileSnapshot,
  finalizer: { name: CLAIM_FINALIZER, finalize: finalizeSnapshot },
});
