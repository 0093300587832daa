import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { keyOf } from '@chandler/kube';
import type { Creation } from '../aws/provider.ts';
import type { Location } from '../identity/names.ts';
import { withoutUnset, type Database, type Settings } from '../observed/database.ts';
import { consentsToRestore, consentsToStartEmpty } from '../plan/annotations.ts';
import { newRecord } from '../plan/new-records.ts';
import {
  finalSnapshotSource,
  pointInTimeSource,
  restoreRefusal,
  sourceIn,
  sourceRefusal,
  type RestoreSource,
} from '../plan/restore.ts';
import type { Refusal, Step } from '../plan/steps.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { UNKNOWN } from './forecast.ts';
import { databaseFrom } from './model.ts';
import type { Rehearsal } from './rehearse.ts';

/** Decides what a new database starts with, and whether the quota has room for it. */
export function begin(step: Extract<Step, { do: 'begin' }>, rehearsal: Rehearsal): Refusal | undefined {
  const { model, trial, forecast } = rehearsal;
  const { location } = step;
  const choice = step.mayPassOverSnapshots ? undefined : choiceAboutSnapshot(rehearsal);
  if (typeof choice === 'object') return choice;

  const source = step.restores && choice !== 'start-empty' ? restoreSource(location, rehearsal) : undefined;
  if (source && 'reason' in source) return source;
  const storageGB = Math.max(trial.claim.spec.storageGB, source?.storageGB ?? 0);
  const refusal = (source && sourceRefusal(source, location)) ?? model.quotaRefusal(trial, storageGB, false);
  if (refusal) return refusal;

  if (!source && trial.record?.finalSnapshot) {
    forecast.notes.push(
      `The data of the earlier claim of this name stays in the snapshot ${trial.record.finalSnapshot}.`,
    );
  }
  const record = newRecord(trial, { location, vault: UNKNOWN, password: UNKNOWN, incarnation: UNKNOWN });
  const reset = source && location.engine !== 'redis' ? 'due' : undefined;
  trial.record = { ...record, storageGB, restore: source?.from, reset };
  return undefined;
}

export function create(creation: Creation, rehearsal: Rehearsal): void {
  const { model, trial } = rehearsal;
  const original = creation.from && creation.engine !== 'redis' ? originalOf(rehearsal) : undefined;
  const settings = { ...creation.settings, ...(original && inherited(original.settings)) };
  model.holdingOf(trial.id).database = databaseFrom(trial.id, { ...creation, settings });
}

/** What a restored RDS instance takes from its source, whatever the claim says. */
function inherited({ version, storageGB, backupRetentionDays, backupWindow, maintenanceWindow }: Settings): Settings {
  return withoutUnset({ version, storageGB, backupRetentionDays, backupWindow, maintenanceWindow });
}

function choiceAboutSnapshot({ trial: { claim, record }, forecast }: Rehearsal): 'start-empty' | Refusal | undefined {
  const snapshot = record?.finalSnapshot;
  if (!snapshot) return undefined;
  const { startEmpty, restore } = CLAIM_ANNOTATIONS;
  const given = claim.metadata.annotations?.[startEmpty] ?? claim.metadata.annotations?.[restore];
  const name = snapshot.includes(UNKNOWN) && given ? given : snapshot;
  if (name !== snapshot)
    forecast.notes.push(`The annotation counts only if ${name} is the earlier database's newest snapshot.`);
  if (claim.spec.restoreFrom && consentsToRestore(claim, name)) return undefined;
  if (consentsToStartEmpty(claim, name)) return 'start-empty';
  const message = `an earlier claim of this name left the snapshot ${snapshot}. To restore it, set spec.restoreFrom.finalSnapshotOf to ${claim.metadata.name}; to start empty, annotate the claim with ${startEmpty} and the snapshot's name`;
  return { reason: 'FinalSnapshotExists', message };
}

function restoreSource(location: Location, { model, trial, forecast }: Rehearsal): RestoreSource | Refusal {
  const { id, claim } = trial;
  const { snapshot, claim: other, time, finalSnapshotOf, awsSnapshot } = claim.spec.restoreFrom ?? {};
  const { record, database, backupsGone } = model.holdingOf({ ...id, name: other ?? finalSnapshotOf ?? '' });
  if (other && !database && backupsGone) return restoreRefusal(`the automated backups of ${other} are deleted with it`);
  if (other && record) return pointInTimeSource(other, time, record);
  if (finalSnapshotOf && record) return finalSnapshotSource(finalSnapshotOf, record);
  const taken = snapshot && model.snapshots.get(keyOf({ ...id, name: snapshot }));
  if (taken) return taken.source;

  // It may have outlived its object, and only Vault and AWS know.
  const name = String(snapshot ?? other ?? finalSnapshotOf ?? awsSnapshot);
  forecast.notes.push(
    `The source ${name} is not among what was compared. If it does not exist, the restore is refused.`,
  );
  const from: ClaimRecord['restore'] = other ? { resourceId: UNKNOWN, time } : { snapshot: awsSnapshot ?? UNKNOWN };
  return sourceIn({ ...location, storageGB: claim.spec.storageGB }, from);
}

function originalOf({ model, trial: { id, claim } }: Rehearsal): Database | undefined {
  const { snapshot, claim: other, finalSnapshotOf } = claim.spec.restoreFrom ?? {};
  if (snapshot) return model.snapshots.get(keyOf({ ...id, name: snapshot }))?.of;
  const { database, former } = model.holdingOf({ ...id, name: other ?? finalSnapshotOf ?? id.name });
  return other ? (database ?? former) : former;
}
