import { isDeepStrictEqual } from 'node:util';
import type { DatabaseClaim } from '@chandler/apis';
import { keyOf } from '@chandler/kube';

/** Pairs new claims with removed ones that they resemble, the likeliest first. */
export function findRenames(removed: DatabaseClaim[], added: DatabaseClaim[]): Map<DatabaseClaim, DatabaseClaim> {
  const sameNamespace = (a: DatabaseClaim, b: DatabaseClaim): boolean => a.metadata.namespace === b.metadata.namespace;
  const sameName = (a: DatabaseClaim, b: DatabaseClaim): boolean => a.metadata.name === b.metadata.name;
  const sameSpec = (a: DatabaseClaim, b: DatabaseClaim): boolean => isDeepStrictEqual(a.spec, b.spec);
  const sameSort = ({ spec: a }: DatabaseClaim, { spec: b }: DatabaseClaim): boolean =>
    a.engine === b.engine && a.environment === b.environment;

  const unpaired = new Set(removed);
  const renames = new Map<DatabaseClaim, DatabaseClaim>();
  for (const tests of [
    [sameNamespace, sameSpec],
    [sameName, sameSort],
    [sameNamespace, sameSort],
  ]) {
    for (const claim of added.filter((each) => !renames.has(each) && !each.spec.restoreFrom && !each.spec.adopt)) {
      const old = unpaired.values().find((each) => tests.every((alike) => alike(each, claim)));
      if (old && unpaired.delete(old)) renames.set(claim, old);
    }
  }
  return renames;
}

export function renameWarning(old: DatabaseClaim, claim: DatabaseClaim): string {
  const way = old.metadata.namespace === claim.metadata.namespace ? `, or restore with spec.restoreFrom` : '';
  return `This looks like a rename of ${keyOf(old.metadata)}. Data does not follow a rename: the new database starts empty. Keep the old name${way}.`;
}
