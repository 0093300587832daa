import { isDeepStrictEqual } from 'node:util';
import { CLAIM_ANNOTATIONS, type DatabaseClaim } from '@chandler/apis';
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
    for (const claim of added.filter(
      (each) => !renames.has(each) && !each.spec.restoreFrom && !each.spec.adopt && !each.spec.movedFrom,
    )) {
      const old = unpaired.values().find((each) => tests.every((alike) => alike(each, claim)));
      if (old && unpaired.delete(old)) renames.set(claim, old);
    }
  }
  return renames;
}

export function renameWarning({ metadata: old }: DatabaseClaim, { metadata: next }: DatabaseClaim): string {
  const stays = old.namespace === next.namespace;
  const line = `movedFrom: { name: ${old.name}${stays ? '' : `, namespace: ${String(old.namespace)}`} }`;
  const consent = stays ? '' : ` First annotate the old claim with ${CLAIM_ANNOTATIONS.moveTo}=${keyOf(next)}.`;
  return `This looks like a rename of ${keyOf(old)}, but the new database starts empty. To keep the data, add to its spec: ${line}${consent && '.'}${consent}`;
}
