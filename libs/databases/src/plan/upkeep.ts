import { isDeepStrictEqual } from 'node:util';
import { usableMemoryGB } from '../desired/node-types.ts';
import { describeSettings, type Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { changesFor, waitsWithDowntime } from './changes.ts';
import { ownedSettings } from './owned-settings.ts';
import { revisionOf, type Situation } from './situation.ts';
import { progressing, refused, safe, save, type Plan, type Step, type Verdict } from './steps.ts';
import { tagChanges } from './tags.ts';
import { unwell } from './unwell.ts';

/** The holder's plan for a database that exists and is the recorded one. */
export function planUpkeep(situation: Situation, record: ClaimRecord, database: Database): Plan {
  const { identifier, status } = database;
  const usable = record.state === 'created' && !record.reset;
  const problem = unwell(database, usable);
  const prior = problem ? undefined : (noteServing(record, database) ?? planReset(situation, record, database));
  if (prior) return prior;
  if (problem && !usable) return { steps: [], verdict: problem };

  const { settings, refusal } = ownedSettings(situation, record, database);
  const changes = [
    // Tags first: a replication group stops telling them once it is being modified.
    ...tagChanges(situation, record, database),
    ...changesFor(settings, database, situation.claim.spec.applyImmediately ?? false),
  ].map((step) => announced(step, situation));
  const possible = changes.filter((step) => accepts(database, step));
  const steps = [...bookkeeping(situation, record, database), ...possible];

  const pending = describeSettings(database.pending).join(', ');
  const ours = Object.keys(database.pending).some((field) => field in settings);
  const verdict = ((): Verdict => {
    const serving = true;
    if (problem) return problem;
    if (refusal) return refused(refusal, serving).verdict;
    if (changes.length > 0) {
      const message = possible.length > 0 ? `Changing ${identifier}` : `Changes wait until AWS is done: ${status}`;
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

/** The record says that the database has served before any Secret does. */
function noteServing(record: ClaimRecord, { identifier, resourceId, arn, endpoint }: Database): Plan | undefined {
  const first = record.state === 'creating';
  if (!first && isDeepStrictEqual(record.endpoint, endpoint)) return undefined;
  const message = `${identifier} is serving`;
  const notice = first ? ({ type: 'Normal', reason: 'Provisioned', message } as const) : undefined;
  const served = { ...record, state: 'created', resourceId, arn, endpoint } as const;
  return progressing('Provisioning', message, !first, save('serving', served, { trustsListing: first, notice }));
}

/** Each stage is recorded after its call, so a crash only ever sends the same password again. */
function planReset(situation: Situation, record: ClaimRecord, database: Database): Plan | undefined {
  if (!record.reset) return undefined;
  const { attempts, claim } = situation;
  const resetting = (...steps: Step[]): Plan =>
    progressing('ResettingPassword', `Giving ${database.identifier} a new password`, false, ...steps);
  const finish = save('reset-finished', { ...record, reset: undefined });

  if (attempts.get('retire-password') === 'done') return resetting(finish);
  if (record.reset === 'due' && attempts.get('set-password') === 'done') {
    return resetting(save('reset-sent', { ...record, reset: 'sent' }));
  }
  if (database.passwordPending || healthOf(database).accepts === 'nothing') return resetting();
  if (record.engine === 'redis' && waitsWithDowntime(database) && !claim.spec.applyImmediately) {
    const message =
      'ElastiCache can change the lost token only along with the change that waits for the maintenance window; set spec.applyImmediately, or wait for the window';
    return refused({ reason: 'ResetNeedsDowntime', message }, false);
  }
  if (record.reset === 'due') return resetting(safe('set-password', { do: 'set-password' }));
  return resetting(record.engine === 'redis' ? safe('retire-password', { do: 'retire-password' }) : finish);
}

/** Keeps the record's copies of the class's deletion policy and of the claim's part of the quota current. */
function bookkeeping({ claim, policy }: Situation, record: ClaimRecord, database: Database): Step[] {
  const steps: Step[] = [];
  const deletionPolicy = policy ? (policy.spec.deletionPolicy ?? 'Delete') : record.deletionPolicy;
  if (deletionPolicy !== record.deletionPolicy) {
    steps.push(save('deletion-policy', { ...record, deletionPolicy }, { trustsListing: true }));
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
