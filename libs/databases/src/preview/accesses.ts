import type { DatabaseAccess, DatabaseClaim, PostgresCluster } from '@chandler/apis';
import { keyOf, type KubeObject, type ObjectRef } from '@chandler/kube';
import { accessRefusal } from '../features/access/refusal.ts';
import { targetRefOf } from '../features/access/target.ts';
import { originOf } from '../features/move/state.ts';
import type { Fleet } from './establish.ts';
import { noForecast, type Forecast } from './forecast.ts';

type Owner = DatabaseClaim | PostgresCluster;

const ENDS = 'Its login and sessions end. No data goes with it.';

const idOf = (kind: string, ref: ObjectRef): string => `${kind} ${keyOf(ref)}`;

function targetIdOf(access: DatabaseAccess): string {
  const target = targetRefOf(access);
  return idOf(target.kind, target);
}

/** For each access of `after`, and each that only `before` has. */
export function accessForecasts(before: Fleet, after: Fleet): [DatabaseAccess, Forecast][] {
  const keysIn = ({ accesses = [] }: Fleet): Set<string> => new Set(accesses.map(({ metadata }) => keyOf(metadata)));
  const [earlier, later] = [keysIn(before), keysIn(after)];
  const removed = (before.accesses ?? []).filter(({ metadata }) => !later.has(keyOf(metadata)));
  const formerOwners = new Map(ownersIn(before));
  const owners = new Map([...heirsIn(after), ...ownersIn(after)]);
  return [
    ...removed.map((access): [DatabaseAccess, Forecast] => [access, { effects: [], notes: [ENDS] }]),
    ...(after.accesses ?? []).map((access): [DatabaseAccess, Forecast] => {
      const id = targetIdOf(access);
      return [access, forecastOf(access, earlier.has(keyOf(access.metadata)), formerOwners.get(id), owners.get(id))];
    }),
  ];
}

/** Tells each claim that goes which accesses it leaves behind. */
export function noteStrandedAccesses(
  forecasts: Map<KubeObject, Forecast>,
  leaving: Iterable<DatabaseClaim>,
  { accesses = [] }: Fleet,
): void {
  const byTarget = Map.groupBy(accesses, targetIdOf);
  for (const claim of leaving) {
    const [forecast, stranded] = [forecasts.get(claim), byTarget.get(idOf(claim.kind, claim.metadata))];
    if (!forecast || forecast.refusal || !stranded) continue;
    const names = stranded.map(({ metadata }) => keyOf(metadata)).join(', ');
    forecast.notes.push(`These DatabaseAccess objects still name it, and are left without a claim: ${names}.`);
  }
}

function ownersIn({ claims, clusters = [] }: Fleet): [string, Owner][] {
  return [...claims, ...clusters].map((owner) => [idOf(owner.kind, owner.metadata), owner]);
}

/** A login follows a rename within the namespace, and is then on the new claim's terms. */
function heirsIn({ claims }: Fleet): [string, Owner][] {
  return claims.flatMap((claim): [string, Owner][] => {
    const origin = originOf(claim);
    return origin && origin.namespace === claim.metadata.namespace ? [[idOf(claim.kind, origin), claim]] : [];
  });
}

function forecastOf(
  access: DatabaseAccess,
  exists: boolean,
  was: Owner | undefined,
  owner: Owner | undefined,
): Forecast {
  const refusal = (owner ?? was) && accessRefusal(access, owner);
  if (refusal) return { effects: [], notes: exists ? [ENDS] : [], refusal };
  if (exists) return noForecast();
  const target = keyOf(targetRefOf(access));
  return {
    effects: [{ impact: 'safe', text: `make a login to ${target}, with the level ${access.spec.level}` }],
    notes: owner ? [] : [`${target} is not among what was compared. It must exist, and allow this.`],
  };
}
