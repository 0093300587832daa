import { CLAIM_ANNOTATIONS, type DatabaseClaim } from '@chandler/apis';
import { originOf } from '@chandler/databases/preview';
import { keyOf } from '@chandler/kube';
import { editsBetween, type Edit } from './objects.ts';

/** The annotations that stay in force. The others answer one question, once. */
const STANDING: string[] = [CLAIM_ANNOTATIONS.deletionPolicy, CLAIM_ANNOTATIONS.holder];

/** Returns a function that gives the claim among these whose database a new claim takes. */
export function originsAmong(earlier: DatabaseClaim[]): (claim: DatabaseClaim) => DatabaseClaim | undefined {
  const byKey = new Map(earlier.map((claim) => [keyOf(claim.metadata), claim]));
  return (claim) => {
    const origin = originOf(claim);
    return origin && byKey.get(keyOf(origin));
  };
}

/** A new claim inherits nothing of the manifest of the claim whose database it takes. */
export function editsAcrossRename(origin: DatabaseClaim, claim: DatabaseClaim): Edit[] {
  const gistOf = (each: DatabaseClaim): DatabaseClaim => {
    const { name, annotations = {} } = each.metadata;
    const standing = Object.entries(annotations).filter(([key]) => STANDING.includes(key));
    return { ...each, metadata: { name, annotations: Object.fromEntries(standing) } };
  };
  return editsBetween(gistOf(origin), gistOf(claim));
}
