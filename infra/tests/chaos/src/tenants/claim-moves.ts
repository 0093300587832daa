import { setTimeout as sleep } from 'node:timers/promises';
import { CLAIM_ANNOTATIONS, DatabaseClaim, DatabaseSnapshot } from '@chandler/apis';
import { Secret } from '@chandler/kube';
import { isAurora } from './classes.ts';
import { VERSIONS, type Claim } from './claim.ts';
import { insist } from './insist.ts';

/** `n` is from 0 to 5. `storm` aborts when the last round ends. */
export type ClaimMove = (claim: Claim, n: number, storm: AbortSignal) => Promise<void>;

const PARAMETERS = { postgres: { work_mem: '8192' }, mysql: { wait_timeout: '60' }, redis: { timeout: '60' } };

const protect =
  (deletionProtection: boolean): ClaimMove =>
  (claim) => {
    claim.note({ protected: deletionProtection });
    return claim.edit({ deletionProtection });
  };

/** None is made on a claim that has been let go: protecting it then would be a race with no right answer. */
export const CLAIM_MOVES = {
  grow: (claim, n) => claim.edit({ storageGB: claim.spec.engine === 'redis' ? 1 + n : 30 + 20 * n }),
  async upgrade(claim) {
    const { engine } = claim.spec;
    // Aurora has one major version of MySQL.
    if (engine !== 'mysql' || !isAurora(claim.ref.namespace)) await claim.edit({ version: VERSIONS[engine][1] });
  },
  setParameter: (claim) => claim.edit({ parameters: PARAMETERS[claim.spec.engine] }),
  async addReplica(claim) {
    if (claim.spec.engine !== 'redis') await claim.edit({ readReplicas: 1 });
  },
  protect: protect(true),
  unprotect: protect(false),
  rotate: (claim) => claim.annotate(CLAIM_ANNOTATIONS.rotate, String(Date.now())),

  snapshot({ kube, ref }) {
    const snapshot = { apiVersion: DatabaseSnapshot.apiVersion, kind: 'DatabaseSnapshot', metadata: ref } as const;
    return insist(() =>
      kube.apply(DatabaseSnapshot, { ...snapshot, spec: { claimName: ref.name, deletionPolicy: 'Retain' } }),
    );
  },

  spoilSecret({ kube, ref }, n) {
    const secret = { ...ref, name: `${ref.name}-credentials` };
    return insist(() =>
      n < 3 ? kube.delete(Secret, secret) : kube.patch(Secret, secret, { data: { password: btoa('spoilt') } }),
    );
  },

  delete: (claim, n) => claim.delete(n === 0 ? 'Foreground' : 'Background'),

  /** With consent either to keep the database or, as it has failed, to delete it now and without a snapshot. */
  async deleteOnTerms(claim, n) {
    const { life, aws } = claim;
    if (n < 3) {
      claim.note({ retain: true });
      await claim.annotate(CLAIM_ANNOTATIONS.deletionPolicy, 'Retain');
    } else {
      claim.note({ skipSnapshot: true, delayMs: 0 });
      await claim.annotate(CLAIM_ANNOTATIONS.deleteNow, claim.ref.name);
      await claim.annotate(CLAIM_ANNOTATIONS.skipFinalSnapshot, 'true');
      const instance = aws.instances().find(({ DBInstanceIdentifier }) => DBInstanceIdentifier === life.identifier);
      // AWS would never lift the protection of a failed instance.
      if (instance?.DBInstanceStatus === 'available' && !claim.everProtected) aws.setStatus(life.identifier, 'failed');
    }
    await claim.delete();
  },

  /** As when a revert in Git is undone. A production claim would wait for a person. */
  async deleteAndReturn(claim, n, storm) {
    if (n === 0) await CLAIM_MOVES.deleteOnTerms(claim, n);
    else await claim.delete();
    if (!claim.life.releasedAt || claim.spec.environment === 'production') return;
    const fieldSelector = `metadata.name=${claim.ref.name}`;
    while (!storm.aborted) {
      const found = await claim.kube.list(DatabaseClaim, { ...claim.ref, fieldSelector }).catch(() => undefined);
      if (found?.length === 0) {
        await claim.create();
        // A claim that went again before the operator had seen it would leave the earlier deadline in force.
        if (claim.delayMs > 0) await claim.untilReady();
        return;
      }
      await sleep(1000);
    }
  },
} satisfies Record<string, ClaimMove>;
