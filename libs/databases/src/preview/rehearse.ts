import { classNameOf, type DatabaseClaim } from '@chandler/apis';
import { isWithin } from '../desired/versions.ts';
import type { Database, Settings } from '../observed/database.ts';
import { plan } from '../plan/plan.ts';
import type { Refusal, Step } from '../plan/steps.ts';
import { chooseUpgrade } from '../plan/upgrade.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { begin, create } from './creation.ts';
import { effectOf } from './effects.ts';
import { assumeDatabase } from './existing.ts';
import { noForecast, UNKNOWN, type Forecast } from './forecast.ts';
import type { Model, Trial } from './model.ts';

/** RDS leaves these for the maintenance window unless told otherwise. */
const DEFERRED = ['instanceClass', 'version', 'storageGB', 'multiAZ'];
const MAX_PASSES = 10;

export interface Rehearsal {
  model: Model;
  trial: Trial;
  forecast: Forecast;
}

/** Runs the operator's planner for one claim, taking its steps in the model, until it has none left. */
export function rehearse(model: Model, claim: DatabaseClaim): Forecast {
  const forecast = noForecast();
  for (let passes = 0; passes < MAX_PASSES; passes++) {
    const trial = model.situationOf(claim);
    for (;;) {
      const {
        steps: [step],
        verdict,
      } = plan(trial);
      if (!step) {
        const { state, reason, message } = verdict;
        forecast.refusal = state === 'stalled' || reason === 'NotHolder' ? { reason, message } : undefined;
        break;
      }
      const effect = effectOf(step, trial);
      const refusal = take(step, { model, trial, forecast });
      trial.attempts.set(step.id, refusal ?? 'done');
      if (effect && !refusal) forecast.effects.push(effect);
      if (step.notice?.reason === 'RestoreIgnored') {
        const doubt = claim.status
          ? ''
          : ' If in fact it is waiting for a lost database, which only the cluster knows, it is restored.';
        forecast.notes.push(`${step.notice.message}.${doubt}`);
      }
      const holding = model.holdingOf(trial.id);
      holding.record = trial.record;
      trial.seen &&= { database: holding.database, confirmed: true };
    }
    // Each piece of a worker's work ends a pass.
    if (!trial.attempts.has('lock')) return forecast;
  }
  throw new Error(`the plan for ${claim.metadata.name} does not come to an end`);
}

function take(step: Step, rehearsal: Rehearsal): Refusal | undefined {
  const { model, trial, forecast } = rehearsal;
  const holding = model.holdingOf(trial.id);
  const change = (how: (database: Database) => Partial<Database>): void => {
    holding.database &&= { ...holding.database, ...how(holding.database) };
  };

  switch (step.do) {
    case 'look':
    case 'confirm':
      trial.seen = { database: holding.database, confirmed: true };
      break;
    case 'save':
      trial.record = afterWork(step.record);
      break;
    case 'reserve': {
      const refusal = model.quotaRefusal(trial, step.record.storageGB, true);
      if (!refusal) trial.record = step.record;
      return refusal;
    }
    case 'begin':
      return begin(step, rehearsal);
    case 'create':
      create(step.creation, rehearsal);
      break;
    case 'adopt': {
      const refusal = model.quotaRefusal(trial, trial.claim.spec.storageGB, false);
      if (refusal) return refusal;
      trial.record = assumeDatabase(model, trial.claim, model.classes.get(classNameOf(trial.claim)));
      forecast.notes.push(
        'Its tag and password are checked only then, and settings that differ from the claim and class are changed.',
      );
      break;
    }
    case 'choose-upgrade':
      return pickUpgrade(step, rehearsal);
    case 'modify':
      change((database) => modified(database, step.settings, step.immediately));
      break;
    case 'tag':
      change(({ tags }) => ({ tags: { ...tags, ...step.tags } }));
      break;
    case 'untag':
      change(({ tags = {} }) => ({
        tags: Object.fromEntries(Object.entries(tags).filter(([key]) => !step.keys.includes(key))),
      }));
      break;
    case 'delete':
      Object.assign(holding, {
        former: holding.database,
        database: undefined,
        backupsGone: !step.deletion.keepBackups,
      });
      break;
    case 'report-missing':
    case 'recover':
      return {
        reason: 'DatabaseMissing',
        message: `${step.location.identifier} is gone from AWS; the claim's status says how to go on`,
      };
    case 'publish':
    case 'seal-restore':
    case 'set-password':
    case 'retire-password':
    case 'remove-scratch':
    case 'prune-final':
      break;
  }
  return undefined;
}

/** The record once a worker has done what its lock asks for. */
function afterWork({ operation, ...record }: ClaimRecord): ClaimRecord {
  const { task } = operation ?? {};
  if (task?.kind === 'rotate') {
    return { ...record, rotation: { current: { username: UNKNOWN, password: UNKNOWN }, request: task.request } };
  }
  return task && record.upgrade ? { ...record, upgrade: { ...record.upgrade, snapshotted: true } } : record;
}

/** Only AWS knows its upgrade paths, so the floor is taken to be on offer. */
function pickUpgrade(
  versions: { floor: string; running: string },
  { trial, forecast }: Rehearsal,
): Refusal | undefined {
  const { floor, running } = versions;
  if (!trial.record) return undefined;
  const upgrade = chooseUpgrade(trial, trial.record, versions, [floor]);
  if ('reason' in upgrade) return upgrade;
  trial.record = { ...trial.record, upgrade };
  forecast.notes.push(
    isWithin(floor, running)
      ? `If the database already runs ${floor} or later, there is no upgrade.`
      : `AWS picks the exact version, and must offer an upgrade from ${running} to ${floor}.`,
  );
  return undefined;
}

function modified({ settings, pending }: Database, asked: Settings, immediately: boolean): Partial<Database> {
  if (immediately) return { settings: { ...settings, ...pending, ...asked }, pending: {} };
  const entries = Object.entries({ ...pending, ...asked });
  const waits = ([field]: [string, unknown]): boolean => DEFERRED.includes(field) || field in pending;
  // Asking for the present value calls a waiting change off.
  const differs = ([field, value]: [string, unknown]): boolean =>
    field === 'version'
      ? !isWithin(settings.version ?? '', String(value))
      : settings[field as keyof Settings] !== value;
  return {
    settings: { ...settings, ...Object.fromEntries(entries.filter((entry) => !waits(entry))) },
    pending: Object.fromEntries(entries.filter(waits).filter(differs)),
  };
}
