import type { DatabaseClass, DatabaseSnapshot } from '@chandler/apis';
import { keyOf } from '@chandler/kube';
import { requestedSnapshotName } from '../identity/names.ts';
import { sourceIn } from '../plan/restore.ts';
import { noForecast, type Effect, type Forecast } from './forecast.ts';
import type { Model } from './model.ts';

/** Takes the snapshot in the model, if its claim has a database. */
export function takeSnapshot(model: Model, { metadata, spec, status }: DatabaseSnapshot): Forecast {
  const { record, database } = model.holdingOf({ ...metadata, name: spec.claimName });
  if (!record || !database)
    return { effects: [], notes: [`It waits until the claim ${spec.claimName} has a database.`] };
  const name = status?.snapshotName ?? requestedSnapshotName(model.idOf(metadata), record.engine);
  model.snapshots.set(keyOf(metadata), { name, of: database, source: sourceIn(record, { snapshot: name }) });
  return {
    effects: [{ impact: 'safe', text: `take the snapshot ${name}`, call: { do: 'snapshot', name } }],
    notes: [],
  };
}

export function removeSnapshot(model: Model, { metadata, spec, status }: DatabaseSnapshot): Forecast {
  // A snapshot outlives its claim, and only the claim says which engine's form its name has.
  const name = status?.snapshotName ?? model.snapshots.get(keyOf(metadata))?.name ?? `ch-*-snap`;
  if (spec.deletionPolicy === 'Retain') {
    return { effects: [{ impact: 'safe', text: `the snapshot ${name} is kept in AWS` }], notes: [] };
  }
  const effect = {
    impact: 'destructive',
    text: `delete the snapshot ${name}, for good`,
    call: { do: 'delete-snapshot', name },
  } as const;
  return { effects: [effect], notes: [] };
}

/** What a class edit destroys later, on a schedule, and so in no step of today's plan. */
export function prunedBy(before: DatabaseClass, after: DatabaseClass): Forecast {
  const fewer = (after.spec.snapshotSchedules ?? []).flatMap(({ name, keep }): Effect[] => {
    const had = before.spec.snapshotSchedules?.find((schedule) => schedule.name === name)?.keep ?? 0;
    const text = `at its next turn, the schedule ${name} deletes all but the newest ${keep} of each database's snapshots`;
    return keep < had ? [{ impact: 'destructive', text }] : [];
  });
  return { ...noForecast(), effects: fewer };
}
