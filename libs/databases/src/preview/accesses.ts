import type { DatabaseAccess } from '@chandler/apis';
import { keyOf } from '@chandler/kube';
import { accessRefusal } from '../features/access/refusal.ts';
import { targetRefOf } from '../features/access/target.ts';
import type { Fleet } from './establish.ts';
import { noForecast, type Forecast } from './forecast.ts';
import { isMovedFrom } from './renames.ts';

const ENDS = 'Its login and sessions end. No data goes with it.';

/** For each access of `after`, and each that only `before` has. */
export function accessForecasts(before: Fleet, after: Fleet): [DatabaseAccess, Forecast][] {
  const keysIn = ({ accesses = [] }: Fleet): Set<string> => new Set(accesses.map(({ metadata }) => keyOf(metadata)));
  const [earlier, later] = [keysIn(before), keysIn(after)];
  const removed = (before.accesses ?? []).filter(({ metadata }) => !later.has(keyOf(metadata)));
  return [
    ...removed.map((access): [DatabaseAccess, Forecast] => [access, { effects: [], notes: [ENDS] }]),
    ...(after.accesses ?? []).map((access): [DatabaseAccess, Forecast] => [
      access,
      forecastOf(access, earlier.has(keyOf(access.metadata)), before, after),
    ]),
  ];
}

function forecastOf(access: DatabaseAccess, exists: boolean, before: Fleet, after: Fleet): Forecast {
  const target = targetRefOf(access);
  const [was, named] = [before, after].map(({ claims, clusters = [] }) =>
    [...claims, ...clusters].find(({ kind, metadata }) => kind === target.kind && keyOf(metadata) === keyOf(target)),
  );
  // A login follows a rename within the namespace, and is then on the new claim's terms.
  const renamed = after.claims.find(
    (claim) =>
      claim.metadata.namespace === target.namespace && claim.kind === target.kind && isMovedFrom(claim, target),
  );
  const owner = named ?? renamed;
  const refusal = (owner ?? was) && accessRefusal(access, owner);
  if (refusal) return { effects: [], notes: exists ? [ENDS] : [], refusal };
  if (exists) return noForecast();
  return {
    effects: [{ impact: 'safe', text: `make a login to ${keyOf(target)}, with the level ${access.spec.level}` }],
    notes: owner ? [] : [`${keyOf(target)} is not among what was compared. It must exist, and allow this.`],
  };
}
