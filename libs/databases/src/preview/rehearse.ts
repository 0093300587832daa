import { classNameOf, type DatabaseClaim } from '@chandler/apis';
import { Interpreter } from '../core/interpreter.ts';
import { takeJobStep } from '../core/job-step.ts';
import { queuedJobs } from '../core/jobs.ts';
import { backendFor } from '../core/placement.ts';
import { plan } from '../core/plan.ts';
import { reconcile } from '../core/reconcile.ts';
import { attemptOf, type Situation } from '../model/situation.ts';
import type { Step } from '../model/step.ts';
import type { Notice, Verdict } from '../model/verdict.ts';
import { isWithin } from '../model/versions.ts';
import { assumeSurroundings } from './assumptions.ts';
import { effectOf } from './effects.ts';
import { snapshotEffect, type Forecast } from './forecast.ts';
import type { Stage } from './stage.ts';

const MAX_ROUNDS = 30;

/** Lets the operator and a worker act on one claim in memory, until they have nothing left to do. */
export async function rehearse(stage: Stage, claim: DatabaseClaim): Promise<Forecast> {
  const forecast: Forecast = { effects: [], notes: await assumeSurroundings(stage, claim) };
  // Only AWS knows its upgrade paths, so the floor is taken to be on offer.
  const databaseClass = stage.classes.get(classNameOf(claim));
  const backend = backendFor(stage.installation.catalogue, claim.spec.engine, databaseClass);
  const floors = [claim.spec.version, databaseClass && backend.desiredSettings(claim, databaseClass).version];
  stage.cloud.versions = floors.filter((floor) => floor !== undefined);
  stage.cloud.onSnapshot = (name) => forecast.effects.push(snapshotEffect(name));
  let writes = 0;
  const witness = (step: Step, situation: Situation): (() => void) => {
    const [effect, note] = [effectOf(step, situation), noteOnStep(step, situation)];
    return () => {
      if (step.intent !== 'read') writes++;
      if (effect) forecast.effects.push(effect);
      if (note) forecast.notes.push(note);
    };
  };

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = writes;
    const options = stage.runFor(claim, (notice) => {
      if (notice.reason === 'Moved')
        forecast.effects.push({
          impact: 'safe',
          text: `${notice.message.replace('has moved', 'moves')}, with its data and password`,
        });
      forecast.notes.push(...noteOnEvent(notice, claim));
    });
    const { situation, outcome } = await reconcile({ ...options, witness });
    if ('error' in outcome) throw outcome.error;
    // Only the real one knows what a restored server holds.
    const jobs = queuedJobs(situation).filter(({ key }) => key !== 'copy' || !claim.spec.restoreFrom?.restoredServer);
    for (const { id } of jobs) await takeJobStep(id, options);
    const settled = outcome.verdict.state !== 'progressing' || writes === before;
    if (settled && jobs.length === 0) {
      const { reason, message } = outcome.verdict;
      if (['Observing', 'Provisioning'].includes(reason)) forecast.notes.push(`${message}.`);
      return { ...forecast, refusal: refusalIn(outcome.verdict) };
    }
  }
  throw new Error(`the plan for ${claim.metadata.name} does not come to an end`);
}

/** Why the claim would get no database, if so. Its source may be long gone, and its annotations later than it. */
export async function admission(stage: Stage, given: DatabaseClaim): Promise<Forecast['refusal']> {
  const { metadata, spec } = given;
  const claim = {
    ...given,
    metadata: { ...metadata, annotations: {} },
    spec: {
      ...spec,
      restoreFrom: undefined,
      expiresAfter: undefined,
      adopt: undefined,
      movedFrom: undefined,
      rollback: undefined,
    },
  };
  if (spec.adopt?.observeOnly) return undefined;
  const run = await Interpreter.begin(stage.runFor(claim));
  const verdict = await run.follow((situation) => {
    const next = plan(situation);
    return attemptOf(situation, 'begin') ? { ...next, steps: [] } : next;
  });
  return refusalIn(verdict);
}

function refusalIn({ state, reason, message }: Verdict): Forecast['refusal'] {
  return state === 'stalled' || reason === 'NotHolder' ? { reason, message } : undefined;
}

function noteOnStep({ id, write }: Step, { claim, record, seen }: Situation): string | undefined {
  const left = write?.do === 'create' && !write.creation.from && record?.history.at(-1)?.finalSnapshot;
  if (left) return `The data of the earlier claim of this name stays in the snapshot ${left}.`;
  if (id !== 'choose-upgrade' || !record || !claim.spec.version) return undefined;
  const [floor, running = ''] = [claim.spec.version, seen.get(record.serving)?.database?.settings.version];
  return isWithin(floor, running)
    ? `If the database already runs ${floor} or later, there is no upgrade.`
    : `AWS picks the exact version, and must offer an upgrade from ${running} to ${floor}.`;
}

function noteOnEvent({ reason, message }: Notice, { status }: DatabaseClaim): string[] {
  if (reason === 'MovedBySnapshot') return [`${message}.`];
  if (reason !== 'RestoreIgnored') return [];
  const doubt = ' If in fact it is waiting for a lost database, which only the cluster knows, it is restored.';
  return [`${message}.${status ? '' : doubt}`];
}
