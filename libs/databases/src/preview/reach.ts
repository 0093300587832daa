import { classNameOf, DatabaseClass, type DatabaseClaim } from '@chandler/apis';
import type { KubeObject } from '@chandler/kube';
import type { Fleet } from './establish.ts';

type Subject = KubeObject & { spec?: unknown; status?: unknown };

export const namespaceOf = ({ metadata }: KubeObject): string => metadata.namespace ?? '';

/** Such a name may be that of any namespace's database. */
export const namesAwsResource = ({ spec }: DatabaseClaim): boolean => !!(spec.adopt ?? spec.restoreFrom?.awsSnapshot);

/** Returns a function that gives the namespaces which some objects of these fleets can bear on, or depend on. */
export function reachAmong(...fleets: Fleet[]): (objects: KubeObject[]) => Set<string> {
  const claims = fleets.flatMap((fleet) => fleet.claims);
  const users = claimsByClass(fleets);
  const adopters = new Set<KubeObject>(claims.filter(namesAwsResource));
  const usersOf = ({ metadata }: KubeObject): string[] => (users.get(metadata.name) ?? []).map(namespaceOf);
  const groups = joined(tiesIn(fleets, users));

  return (objects) => {
    if (objects.some((object) => adopters.has(object))) return new Set(groups.keys());
    const direct = [...objects, ...adopters].flatMap((object) =>
      object.kind === DatabaseClass.kind ? usersOf(object) : namespaceOf(object),
    );
    return new Set([...new Set(direct.map((namespace) => groups.get(namespace) ?? []))].flat());
  };
}

function claimsByClass(fleets: Fleet[]): Map<string, DatabaseClaim[]> {
  return Map.groupBy(
    fleets.flatMap(({ claims }) => claims),
    classNameOf,
  );
}

/** Lists of namespaces whose objects refer to each other or share a server. Every namespace is in one. */
export function tiesIn(fleets: Fleet[], users = claimsByClass(fleets)): string[][] {
  const namespaced = fleets.flatMap(({ claims, snapshots, accesses = [], clusters = [] }): Subject[] =>
    [claims, snapshots, accesses, clusters].flat(),
  );
  return [
    ...namespaced.map((object) => [namespaceOf(object), ...namespacesIn([object.spec, object.status])]),
    ...fleets
      .flatMap(({ classes }) => classes)
      .flatMap(({ metadata, spec: { server } }) =>
        server ? [[server.namespace, ...(users.get(metadata.name) ?? []).map(namespaceOf)]] : [],
      ),
  ];
}

/** The fleet with all its classes, and its other objects in these namespaces. */
export function within(namespaces: Set<string>, fleet: Fleet): Fleet {
  const keep = <T extends KubeObject>(objects: T[] = []): T[] =>
    objects.filter((object) => namespaces.has(namespaceOf(object)));
  const { classes, claims, snapshots, accesses, clusters } = fleet;
  return {
    classes,
    claims: keep(claims),
    snapshots: keep(snapshots),
    accesses: keep(accesses),
    clusters: keep(clusters),
  };
}

/** By the field's name, so that a new kind of reference is followed too. */
function namespacesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) =>
    typeof part === 'string' && /namespace$/i.test(key) ? part : namespacesIn(part),
  );
}

/** Each name's group, where lists that share a name are one group. */
export function joined(lists: string[][]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const list of lists) {
    const met = new Set([...new Set(list)].map((name) => groups.get(name) ?? [name]));
    const [largest = [], ...others] = [...met].sort((a, b) => b.length - a.length);
    for (const name of others.flat()) largest.push(name);
    for (const name of [...list, ...others.flat()]) groups.set(name, largest);
  }
  return groups;
}
