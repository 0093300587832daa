import { usableMemoryGB } from '../desired/node-types.ts';
import { describeSettings, type Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import { hasWorkingLogin, type ClaimRecord } from '../vault/record.ts';
import { changesFor } from './changes.ts';
import { planFirstLogin } from './first-login.ts';
import { operationSteps } from './operations.ts';
import { ownedSettings } from './owned-settings.ts';
import { restoreKeyOf } from './restore.ts';
import { revisionOf, type Situation } from './situation.ts';
import { refused, safe, save, type Plan, type Step, type Verdict } from './steps.ts';
import { tagChanges } from './tags.ts';
import { unwell } from './unwell.ts';

/** The holder's plan for a database that exists and is the recorded one. */
export function planUpkeep(situation: Situation, record: ClaimRecord, database: Database): Plan {
  const { identifier, status } = database;
  const usable = record.state === 'created' && hasWorkingLogin(record);
  const problem = unwell(database, usable);
  const prior = problem ? undefined : planFirstLogin(situation, record, database);
  if (prior) return prior;
  if (problem && !usable) return { steps: [], verdict: problem };

  const { settings, steps: upgrading, refusal } = ownedSettings(situation, record, database);
  const changes = [
    // Tags first: a replication group stops telling them once it is being modified.
    ...tagChanges(situation, record, database),
    ...changesFor(settings, database, situation.claim.spec.applyImmediately ?? false),
  ].map((step) => announced(step, situation));
  // A worker changes a redis token with ApplyImmediately, which would set off whatever we queued meanwhile.
  const heldBack = (step: Step): boolean => record.engine === 'redis' && !!record.operation && step.impact !== 'safe';
  const possible = changes.filter((step) => accepts(database, step) && !heldBack(step));
  const steps = [
    ...bookkeeping(situation, record, database),
    ...upgrading,
    ...possible,
    ...operationSteps(situation, record, database),
  ];

  const pending = describeSettings(database.pending).join(', ');
  const ours = Object.keys(database.pending).some((field) => field in settings);
  const verdict = ((): Verdict => {
    const serving = true;
    if (problem) return problem;
    if (refusal) return refused(refusal, serving).verdict;
    if (record.upgrade?.snapshotted === false) {
      const message = `Taking the snapshot ${record.upgrade.snapshot} before upgrading to ${record.upgrade.to}`;
      return { state: 'progressing', reason: 'SnapshotBeforeUpgrade', message, serving };
    }
    if (changes.length > 0) {
      const message =
        possible.length > 0
          ? `Changing ${identifier}`
          : `Changes wait for other work on ${identifier}, which is ${status}`;
      return { state: 'progressing', reason: 'Modifying', message, serving };
    }
    if (!ours) return { state: 'ready', reason: 'Provisioned', message: `${identifier} is ${status}`, serving };
    if (status === 'modifying') {
      return { state: 'progressing', reason: 'Modifying', message: `AWS is changing ${pending}`, serving };
    }
    const window = database.settings.maintenanceWindow ?? 'that AWS chose';
    const message = `Waiting for the maintenance window ${window}: ${pending}. Set spec.applyImmediately to start now`;
    return { state: 'ready', reason: 'WaitingForMaintenanceWindow', message, serving };
  })();
  return { steps, verdict };
}

/** Keeps current what the record remembers of the claim and its class. */
function bookkeeping({ claim, policy }: Situation, record: ClaimRecord, database: Database): Step[] {
  const steps: Step[] = [];
  const deletionPolicy = policy ? (policy.spec.deletionPolicy ?? 'Delete') : record.deletionPolicy;
  if (deletionPolicy !== record.deletionPolicy) {
    steps.push(save('deletion-policy', { ...record, deletionPolicy }, { trustsListing: true }));
  }

  // A restoreFrom that arrives while the database exists must not answer its later loss.
  const restoreSpent = restoreKeyOf(claim);
  if (restoreSpent && restoreSpent !== record.restoreSpent) {
    const message = `${record.identifier} exists, so restoreFrom does nothing. Restore into a claim of another name`;
    const notice = { type: 'Warning', reason: 'RestoreIgnored', message } as const;
    steps.push(save('restore-spent', { ...record, restoreSpent }, { notice }));
  }

  // Lowering storageGB gives back only what AWS never allocated.
  const { storageGB: allocated, instanceClass } = { ...database.settings, ...database.pending };
  const capacity = Math.floor(allocated ?? usableMemoryGB(instanceClass) ?? Infinity);
  const storageGB = Math.max(claim.spec.storageGB, Math.min(record.storageGB, capacity));
  if (storageGB < record.storageGB) steps.push(save('release-quota', { ...record, storageGB }));
  if (storageGB > record.storageGB && policy) {
    steps.push(safe('reserve', { do: 'reserve', record: { ...record, storageGB } }, { trustsListing: true }));
  }
  return steps;
}

function accepts(database: Database, step: Step): boolean {
  const { accepts: accepted } = healthOf(database);
  if (step.do === 'save' || accepted === 'anything') return true;
  return accepted === (step.id === 'storage' ? 'storage' : 'all-but-storage');
}

/** A change that neither the claim nor the class has just asked for undoes someone else's. */
function announced(step: Step, situation: Situation): Step {
  if (step.do !== 'modify' && step.do !== 'tag') return step;
  const what =
    step.do === 'tag' ? `the tags ${Object.keys(step.tags).join(', ')}` : describeSettings(step.settings).join(', ');
  const { claim, attempts } = situation;
  const drift = claim.status?.syncedRevision === revisionOf(situation) && !attempts.has('take-over');
  const notice = drift
    ? ({
        type: 'Warning',
        reason: 'DriftCorrected',
        message: `Changed outside the claim, and set back: ${what}`,
      } as const)
    : ({ type: 'Normal', reason: 'Modifying', message: `Setting ${what}` } as const);
  return { ...step, notice };
}
