import { CLAIM_ANNOTATIONS, DatabaseClaim, DatabaseSnapshot } from '@chandler/apis';
import type { Credentials } from '@chandler/databases';
import { findCondition, Namespace } from '@chandler/kube';
import { insist } from '../tenants/insist.ts';
import type { Application } from './application.ts';
import { SHARED_CLASS } from './homes.ts';
import { addressOf } from './rows.ts';

const SNAPSHOT = 'before-the-faults';

/** What a team does to its database, by mistake or to undo one. `n`, from 0 to 5, varies it. */
export interface Episode {
  /** Runs before the first fault. */
  prepare?: (application: Application) => Promise<void>;
  play: (application: Application, n: number) => Promise<void>;
}

async function takeSnapshot(application: Application): Promise<void> {
  const { kube, claim } = application;
  const metadata = application.ref(SNAPSHOT);
  const spec = { claimName: claim.name, deletionPolicy: 'Retain' } as const;
  await kube.apply(DatabaseSnapshot, {
    apiVersion: DatabaseSnapshot.apiVersion,
    kind: 'DatabaseSnapshot',
    metadata,
    spec,
  });
  const isTaken = async (): Promise<boolean> => (await kube.get(DatabaseSnapshot, metadata))?.status?.phase === 'Ready';
  await application.until('its snapshot', isTaken);
}

async function deleteAndApply(application: Application): Promise<void> {
  await insist(() => application.kube.delete(DatabaseClaim, application.ref()));
  await application.apply();
}

async function rename(application: Application, n: number): Promise<void> {
  const { name, spec } = application.claim;
  await application.commit({ claims: { renamed: { ...spec, movedFrom: { name } } } }, { pruneFirst: n < 3 });
  await application.until('the Secret of the new name', () => application.secretOf());
}

/** Resolves with a login that has written to the copy. */
async function switchToCopy(application: Application): Promise<Credentials> {
  const original = await application.until('a write before the switch', () => application.write());
  await application.edit({ rollback: { snapshot: SNAPSHOT, switch: true } });
  application.log.rolledBack = true;
  application.endedLogins.set('the login from before the rollback', original);
  return application.until('a write to the copy', async () => {
    const login = await application.write();
    return login && addressOf(login) !== addressOf(original) && login;
  });
}

export const EPISODES = {
  deleteAndApply: { play: deleteAndApply },

  deleteRetained: {
    async play(application) {
      const metadata = { annotations: { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain' } };
      await insist(() => application.kube.patch(DatabaseClaim, application.ref(), { metadata }));
      await deleteAndApply(application);
    },
  },

  deleteNamespace: {
    async play(application) {
      const { kube, namespace: name } = application;
      await insist(() => kube.delete(Namespace, { name }));
      const query = { fieldSelector: `metadata.name=${name}` };
      await application.until('its namespace to go', async () => (await kube.list(Namespace, query)).length === 0);
      await application.apply();
    },
  },

  rename: { play: rename },

  revertRename: {
    async play(application, n) {
      await rename(application, n);
      await application.revert({ pruneFirst: n % 2 === 0 });
    },
  },

  rollBack: {
    prepare: takeSnapshot,
    async play(application, n) {
      await switchToCopy(application);
      // Removing the field must change nothing that serves.
      if (n < 3) await application.edit({ rollback: undefined });
    },
  },

  revertRollback: {
    prepare: takeSnapshot,
    async play(application) {
      await application.edit({ rollback: { snapshot: SNAPSHOT, switch: false } });
      application.endedLogins.set('the login to the copy that was given up', await switchToCopy(application));
      await application.revert();
      application.log.rolledBack = false;
    },
  },

  branch: {
    async play(application) {
      const { name, spec } = application.claim;
      const { engine, storageGB, deletionProtection } = spec;
      const place = { environment: 'staging', className: SHARED_CLASS, restoreFrom: { claim: name } } as const;
      const branch = { engine, storageGB, deletionProtection, ...place };
      await application.commit({ claims: { ...application.head.claims, branch } });
      await application.until('its branch', async () => {
        const claim = await application.kube.get(DatabaseClaim, application.ref('branch'));
        return claim && findCondition(claim, 'Ready')?.status === 'True';
      });
    },
  },
} satisfies Record<string, Episode>;

export type EpisodeName = keyof typeof EPISODES;
