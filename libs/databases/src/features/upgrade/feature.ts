import type { DatabaseClass } from '@chandler/apis';
import { allowsVersion, usableClass, versionRefusal } from '../../core/class-rules.ts';
import { backendAt } from '../../core/placement.ts';
import type { Feature, Wishes } from '../../model/feature.ts';
import type { JobStep, Progress } from '../../model/job.ts';
import { withResource } from '../../model/record.ts';
import type { Run } from '../../model/run.ts';
import type { View } from '../../model/situation.ts';
import { save, step } from '../../model/step.ts';
import type { Refusal } from '../../model/verdict.ts';
import { isAtLeast, isWithin } from '../../model/versions.ts';
import { withOtherSnapshot } from '../snapshots/state.ts';
import { snapshotObstacle, takeSnapshot } from '../snapshots/take.ts';
import { upgrade } from './state.ts';

/** A raised `version` goes: choose a valid target, snapshot, then modify. A revert calls off what has not begun. */
export const upgradeFeature: Feature = {
  slot: upgrade,
  admit(situation, databaseClass, location) {
    const backend = backendAt(situation, location);
    const { version = '' } = backend.desiredSettings(situation.claim, databaseClass);
    const message = backend.versionFault?.(version, databaseClass);
    return message === undefined ? undefined : { reason: 'VersionNotAllowed', message };
  },
  plan,
  agenda({ situation, resource, database }) {
    const state = upgrade.of(resource);
    if (state?.phase !== 'snapshotting') return [];
    const task = { kind: 'upgrade-snapshot' };
    return [{ key: `snapshot ${state.snapshot}`, at: situation.now, task, obstacle: snapshotObstacle(database) }];
  },
  tasks: [{ kind: 'upgrade-snapshot', lock: 'snapshots', intent: 'create', work: snapshotFirst }],
};

function plan(view: View): Wishes {
  const { situation, record, resource, backend, database } = view;
  const databaseClass = usableClass(situation);
  const { claim } = situation;
  const [running, pending] = [database.settings.version, database.pending.version];
  const state = upgrade.of(resource);
  if (!running || !databaseClass || backend.shared) return {};

  const ofClass = resource.adopted ? undefined : backend.versionFloor?.(claim, databaseClass, running);
  const floor = ofClass ?? claim.spec.version;
  const needed = floor !== undefined && !isAtLeast(running, floor);
  if (state && needed && state.floor === floor && state.from === running) {
    if (state.phase === 'upgrading') return { settings: { version: state.to } };
    const message = `Taking the snapshot ${state.snapshot} before upgrading to ${state.to}`;
    return { refusal: { reason: 'SnapshotBeforeUpgrade', message } };
  }
  if (state && pending && isWithin(pending, state.to))
    return { settings: { version: backend.requestableVersion(running) } };
  if (state) return { steps: [save('forget-upgrade', withResource(record, upgrade.with(resource, undefined)))] };
  if (!needed || (pending && isAtLeast(pending, floor) && !claim.spec.applyImmediately)) return {};

  const refusal = versionRefusal({ ...claim, spec: { ...claim.spec, version: floor } }, databaseClass);
  if (refusal) return { refusal };
  return { steps: [step('choose-upgrade', 'record', (run) => choose(view, databaseClass, { floor, running }, run))] };
}

/** The nearest of AWS's targets that meets the floor or, for a bare major, that major's newest. */
async function choose(
  { situation, record, role, resource, backend }: View,
  databaseClass: DatabaseClass,
  { floor, running }: { floor: string; running: string },
  run: Run,
): Promise<Refusal | undefined> {
  const { engine, identifier } = resource.location;
  const offered = await run.siteOf(role, resource.location).provider.upgradeTargets(engine, running, run.signal);
  const targets = offered
    .filter((target) => allowsVersion(databaseClass, engine, target) && !backend.versionFault?.(target, databaseClass))
    .sort((a, b) => Number(isAtLeast(a, b)) - Number(isAtLeast(b, a)));
  const major = backend.majorOf(engine, floor);
  const fitting = targets.filter((target) => isAtLeast(target, floor) && isWithin(target, major));
  const to = floor === major ? fitting.at(-1) : fitting[0];
  if (!to) {
    const possible = targets.length > 0 ? `choose from ${targets.join(', ')}` : 'it offers no upgrade';
    return { reason: 'UpgradeImpossible', message: `AWS cannot upgrade ${engine} ${running} to ${floor}; ${possible}` };
  }
  const snapshot = backend.snapshotNameOf(identifier, 'upgrade', situation.unique);
  return run.save(
    withResource(record, upgrade.with(resource, { phase: 'snapshotting', floor, from: running, to, snapshot })),
  );
}

async function snapshotFirst(job: JobStep): Promise<Progress> {
  const state = upgrade.of(job.resource);
  if (state?.phase !== 'snapshotting') return job.finish(job.resource);
  if (!(await takeSnapshot(job, state.snapshot))) return 'wait';
  return job.finish(upgrade.with(withOtherSnapshot(job.resource, state.snapshot), { ...state, phase: 'upgrading' }));
}
