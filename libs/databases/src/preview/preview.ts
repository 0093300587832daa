import { isDeepStrictEqual } from 'node:util';
import { classNameOf, type DatabaseClaim, type DatabaseClass } from '@chandler/apis';
import { keyOf, type KubeObject } from '@chandler/kube';
import { classFault } from '../core/class-rules.ts';
import { originOf } from '../features/move/state.ts';
import { digestOf } from '../model/names.ts';
import { tenantNameOf } from '../model/tenancy.ts';
import { accessForecasts, noteStrandedAccesses } from './accesses.ts';
import { deleted, establish, establishDeparted, type Departure, type Fleet } from './establish.ts';
import { noForecast, UNKNOWN, type Forecast } from './forecast.ts';
import { within } from './reach.ts';
import { rehearse } from './rehearse.ts';
import { findRenames, renameWarning } from './renames.ts';
import { assumedClasses, checkServers, noteTenants } from './shared-servers.ts';
import { prunedBy, removeSnapshot, takeSnapshot } from './snapshots.ts';
import { Stage } from './stage.ts';

export interface PreviewRequest {
  /** Objects from a cluster say in their status what they have. Others are taken to have what they ask for. */
  before: Fleet;
  after: Fleet;
  departed?: Departure[];
  /** Without it, AWS names have `*` in place of their hash. */
  installation?: string;
  /** Whether to take a class that is not there for one that sets nothing. */
  assumeClasses?: boolean;
  /** The namespaces to rehearse, from `reachAmong`. By default all. */
  only?: Set<string>;
}

/** What the operator will do for each object of `after`, and each that only `before` has. Touches nothing. */
export async function preview(request: PreviewRequest): Promise<Map<KubeObject, Forecast>> {
  const { departed = [], installation, only } = request;
  const before = only ? within(only, request.before) : request.before;
  const after = only ? within(only, request.after) : request.after;
  const stage = new Stage(
    installation ?? UNKNOWN,
    before.classes.map(({ status }) => status?.defaultRegion).find(Boolean),
  );
  await stage.ports.records.mark();
  const assumed = request.assumeClasses ? assumedClasses([...request.before.claims, ...request.after.claims]) : [];
  const classesOf = ({ classes }: Fleet): Stage['classes'] =>
    new Map([...assumed, ...classes].map((databaseClass) => [databaseClass.metadata.name, databaseClass]));
  const recent = await establishDeparted(stage, { before, after, departed });
  stage.classes = classesOf(before);
  const removed = missingFrom(after.claims, before.claims);
  const doubts = await establish(stage, before, new Set(removed));

  const forecasts = new Map<KubeObject, Forecast>(accessForecasts(before, after));
  for (const databaseClass of after.classes) {
    const old = stage.classes.get(databaseClass.metadata.name);
    const refusal = classFault(stage.installation.catalogue, databaseClass);
    forecasts.set(databaseClass, {
      ...(old ? prunedBy(old, databaseClass) : noForecast()),
      ...(refusal && { refusal }),
    });
  }
  const oldClasses = stage.classes;
  stage.classes = classesOf(after);
  for (const claim of after.claims) stage.claims.set(keyOf(claim.metadata), claim);
  const added = new Set(missingFrom(before.claims, after.claims));
  stage.successors = successorsAmong([...added], removed);
  // A claim that takes another's database does so in whichever order the two are applied.
  const movers = new Set([...added].filter(({ spec }) => spec.movedFrom));
  for (const claim of movers) forecasts.set(claim, await rehearse(stage, claim));
  for (const claim of removed) {
    const forecast = await rehearse(stage, deleted(claim));
    forecast.notes.push(
      ...deletionNotes(forecast, oldClasses.get(classNameOf(claim)), stage.classes.get(classNameOf(claim))),
    );
    forecasts.set(claim, forecast);
  }
  for (const snapshot of missingFrom(after.snapshots, before.snapshots))
    forecasts.set(snapshot, await removeSnapshot(stage, snapshot));

  const requested = missingFrom(before.snapshots, after.snapshots);
  // Those that hold quota come first, and a restore after what it may start from.
  const claims = after.claims
    .filter((claim) => !movers.has(claim))
    .sort((a, b) => Number(added.has(a)) - Number(added.has(b)));
  const restores = (claim: DatabaseClaim): boolean => added.has(claim) && claim.spec.restoreFrom !== undefined;
  for (const claim of claims.filter((each) => !restores(each))) forecasts.set(claim, await rehearse(stage, claim));
  for (const snapshot of requested) forecasts.set(snapshot, await takeSnapshot(stage, snapshot));
  for (const claim of claims.filter(restores)) forecasts.set(claim, await rehearse(stage, claim));

  checkServers(forecasts, stage, added);
  noteTenants(forecasts, stage, { removed, before, after });

  const lost = new Set(removed);
  for (const claim of removed) {
    const { movedTo } = (await stage.recordOf(claim.metadata)) ?? {};
    if (!movedTo) continue;
    forecasts.set(claim, {
      effects: [{ impact: 'safe', text: `its database is kept by ${keyOf(movedTo)}` }],
      notes: [],
    });
    lost.delete(claim);
  }
  noteStrandedAccesses(forecasts, lost, after);
  for (const claim of [...added].filter(({ metadata }) => recent.has(keyOf(metadata)))) {
    forecasts
      .get(claim)
      ?.notes.push(
        'If the earlier claim of this name is still within its deletion delay, this one gets its database back instead.',
      );
  }
  for (const [claim, old] of findRenames([...lost], [...added])) {
    const forecast = forecasts.get(claim);
    if (!forecast || !(forecast.refusal ?? forecast.effects.some(({ call }) => call?.do === 'create'))) continue;
    forecast.renamedFrom = keyOf(old.metadata);
    forecast.notes.push(renameWarning(old, claim));
  }
  for (const claim of [...removed, ...claims]) {
    const [doubt, forecast] = [doubts.get(keyOf(claim.metadata)), forecasts.get(claim)];
    if (doubt && forecast?.effects.length)
      forecast.notes.push(`${doubt} Only the cluster knows whether it has a database from earlier.`);
  }
  noteFloors(forecasts, before.claims, after.claims);
  return installation
    ? forecasts
    : withoutHashes(forecasts, stage, [...before.claims, ...after.claims, ...before.snapshots, ...after.snapshots]);
}

/** When a rename is reverted, the old name wants its database back. */
function successorsAmong(added: DatabaseClaim[], removed: DatabaseClaim[]): Stage['successors'] {
  const returning = new Set(added.map(({ metadata }) => keyOf(metadata)));
  return new Map(
    removed.flatMap((claim) => {
      const from = originOf(claim);
      return from && returning.has(keyOf(from)) ? [[keyOf(claim.metadata), [from]]] : [];
    }),
  );
}

function deletionNotes(
  { effects }: Forecast,
  old: DatabaseClass | undefined,
  databaseClass: DatabaseClass | undefined,
): string[] {
  const keep = databaseClass?.spec.finalSnapshots?.keep;
  const deletes = effects.some(({ impact }) => impact === 'destructive');
  const retains = (each: DatabaseClass | undefined): boolean => each?.spec.deletionPolicy === 'Retain';
  return [
    ...(deletes && keep ? [`Final snapshots of this name beyond the newest ${keep} are deleted too.`] : []),
    ...(!deletes && retains(databaseClass) && !retains(old)
      ? ['Apply the class first: under its present policy the database would be deleted.']
      : []),
  ];
}

function noteFloors(forecasts: Map<KubeObject, Forecast>, before: DatabaseClaim[], after: DatabaseClaim[]): void {
  const specs = new Map(before.map(({ metadata, spec }) => [keyOf(metadata), spec]));
  for (const claim of after) {
    const [old, forecast] = [specs.get(keyOf(claim.metadata)), forecasts.get(claim)];
    if (!old || !forecast || forecast.effects.length > 0 || forecast.refusal) continue;
    if (!isDeepStrictEqual([old.storageGB, old.version], [claim.spec.storageGB, claim.spec.version])) {
      forecast.notes.push('storageGB and version are floors, and the database already meets them.');
    }
  }
}

function withoutHashes(
  forecasts: Map<KubeObject, Forecast>,
  stage: Stage,
  objects: KubeObject[],
): Map<KubeObject, Forecast> {
  const hashes = new Set(objects.map(({ metadata }) => digestOf(stage.idOf(metadata))));
  const tenants = new Set(objects.map(({ metadata }) => tenantNameOf(stage.idOf(metadata))));
  const hide = (text: string): string =>
    text
      .replace(/\b[\da-f]{12}\b/g, (found) => (hashes.has(found) ? UNKNOWN : found))
      .replace(/\bch[\da-f]+\b/g, (found) => (tenants.has(found) ? `ch${UNKNOWN}` : found));
  return new Map(
    [...forecasts].map(([object, forecast]) => [object, JSON.parse(hide(JSON.stringify(forecast))) as Forecast]),
  );
}

export function missingFrom<T extends KubeObject>(present: T[], objects: T[]): T[] {
  const keys = new Set(present.map(({ metadata }) => keyOf(metadata)));
  return objects.filter(({ metadata }) => !keys.has(keyOf(metadata)));
}
