import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { CONSENT_RULE } from '../../core/annotations.ts';
import { credentialsOf } from '../../core/secret.ts';
import type { Feature } from '../../model/feature.ts';
import { sameAccount } from '../../model/names.ts';
import { servingOf, withResource } from '../../model/record.ts';
import type { Run } from '../../model/run.ts';
import { annotationOf, updated, type View } from '../../model/situation.ts';
import { progressing, save, step } from '../../model/step.ts';
import { normal, warning, type Refusal } from '../../model/verdict.ts';
import { needsDump } from '../copy/source.ts';
import { backupFor, restoring } from './source.ts';
import { appliedRestoreKey, restoreKeyOf } from './state.ts';

/** `spec.restoreFrom`: what a new database starts with. It is used once. */
export const restoreFeature: Feature = {
  slot: appliedRestoreKey,
  annotations: { [CLAIM_ANNOTATIONS.restore]: CONSENT_RULE },

  answersLoss(situation, token) {
    const { id, claim, record } = situation;
    const { restoreFrom } = claim.spec;
    if (!restoreFrom) return false;
    if (annotationOf(situation, CLAIM_ANNOTATIONS.restore) === token) return true;
    const lost = servingOf(record);
    if (!lost) return false;
    // Its own final snapshot is always the very data that went.
    const ownLatest =
      restoreFrom.finalSnapshotOf === id.name && lost.life.phase === 'deleted' && !!lost.life.finalSnapshot;
    return ownLatest || restoreKeyOf(claim) !== appliedRestoreKey.of(lost);
  },
  // The same source again is older than what the last database had. Another claim's latest moment never is.
  needsConsent({ claim, record }) {
    const { claim: other, time } = claim.spec.restoreFrom ?? {};
    const last = servingOf(record);
    const key = other && !time ? undefined : restoreKeyOf(claim);
    return key !== undefined && !!last?.life.finalSnapshot && key === appliedRestoreKey.of(last);
  },
  changedMind: ({ claim }, resource, intended) =>
    restoreKeyOf(claim) !== appliedRestoreKey.of(resource) ||
    (resource.origin.kind === 'restoring' &&
      (!sameAccount(resource.location, intended) || resource.location.backend !== intended.backend)),

  async begin(fresh, run, { empty }) {
    const { situation } = run;
    const resource = appliedRestoreKey.with(fresh, restoreKeyOf(situation.claim));
    if (empty || !situation.claim.spec.restoreFrom || (await needsDump(resource.location, run))) return resource;
    const backup = await backupFor(situation.claim.spec.restoreFrom, resource.location, run);
    return 'reason' in backup ? backup : restoring(resource, backup, situation);
  },
  takeIn: (resource, { situation }) => appliedRestoreKey.with(resource, restoreKeyOf(situation.claim)),

  withholdsSecret: ({ origin }) => origin.kind === 'restoring',
  prepare(view) {
    if (view.resource.origin.kind !== 'restoring') return undefined;
    const { identifier } = view.database;
    const notice = normal('Restored', `${identifier} is restored, with its own password`);
    const sealing = step('seal-restore', 'change', (run) => seal(view, run), { notice });
    return progressing('Provisioning', `Logging in to the restored ${identifier}`, false, sealing);
  },

  // A restoreFrom that arrives while the database exists must not answer its later loss.
  plan({ situation, record, resource, database }) {
    const key = restoreKeyOf(situation.claim);
    if (!key || key === appliedRestoreKey.of(resource)) return {};
    const message = `${database.identifier} exists, so restoreFrom does nothing. Restore into a claim of another name, or replace this one's data with spec.rollback`;
    const notice = warning('RestoreIgnored', message);
    return {
      steps: [save('restore-applied', withResource(record, appliedRestoreKey.with(resource, key)), { notice })],
    };
  },
  status: (_, resource) => ({ appliedRestore: appliedRestoreKey.of(resource) }),
};

/** A restored SQL database has its source's logins, whose passwords are not its own. */
async function seal(view: View, run: Run): Promise<Refusal | undefined> {
  const { situation, resource, backend } = view;
  const { origin, location } = resource;
  if (origin.kind !== 'restoring') return undefined;
  if (backend.traits.sql) {
    const { sql } = run.ports;
    const master = credentialsOf(situation, resource);
    const reached = await sql.tryLogin(master);
    if (reached.kind === 'unreachable') {
      const message = `The operator must connect to shut out the logins that came with the backup, but ${reached.message}`;
      return { reason: 'DatabaseUnreachable', message };
    }
    await sql.lockInheritedLogins(master, run.fence);
  }
  if (origin.temporary && 'snapshot' in origin.from) {
    await run.ports.cloud.siteOf(location).provider.snapshots.delete(origin.from.snapshot, run.signal);
  }
  return run.save(updated(view, { ...resource, origin: { kind: 'restored', from: origin.from } }));
}
