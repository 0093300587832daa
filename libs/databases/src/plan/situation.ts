import { classNameOf, type DatabaseClaim, type DatabaseClass } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import { digestOf, identifierFor, type ClaimId, type Location } from '../identity/names.ts';
import { ADOPTION_TAG, adoptionTagFor } from '../identity/ownership.ts';
import type { Database } from '../observed/database.ts';
import type { ClaimRecord } from '../vault/record.ts';
import type { Refusal } from './steps.ts';

/** Everything that the planner knows. */
export interface Situation {
  id: ClaimId;
  claim: DatabaseClaim;
  policy: DatabaseClass | undefined;
  record: ClaimRecord | undefined;
  /** Undefined until we have looked. */
  seen: { database: Database | undefined; confirmed: boolean } | undefined;
  /** The steps taken in this pass, by id. */
  attempts: ReadonlyMap<string, 'done' | Refusal>;

  /** The DatabaseSnapshots of this claim that have yet to be taken, with their names in AWS. */
  snapshotRequests: { uid: string; name: string }[];

  /** In milliseconds since the epoch. */
  now: number;
  /** The first wait after a job has failed is twice this. */
  pollMs: number;
  /** The UID of this cluster's `kube-system` namespace. */
  cluster: string;
  /** The installation-wide takeover, if one is set. */
  holderSetting: string | undefined;
  defaultRegion: string | undefined;
  /** Whether a create that we never heard back from might still reach AWS. */
  createInFlight: boolean;
  /** A value never used before, for names that must be unique. */
  unique: string;
}

/** Where the class puts a database, new or adopted. */
export function intendedLocation({ id, claim, policy, defaultRegion }: Situation): Location | undefined {
  const region = policy?.spec.region ?? defaultRegion;
  if (!policy || !region) return undefined;
  const { engine, adopt } = claim.spec;
  return { engine, region, roleArn: policy.spec.roleArn, identifier: adopt?.identifier ?? identifierFor(id, engine) };
}

/** Where the claim's database is, or would be. What was recorded beats the class, so that editing one moves nothing. */
export function locationOf(situation: Situation): Location | undefined {
  const { claim, record } = situation;
  if (record && record.state !== 'deleted') {
    const { engine, region, roleArn, identifier } = record;
    return { engine, region, roleArn, identifier };
  }
  const remembered = claim.status?.location;
  return remembered ? { ...remembered, engine: claim.spec.engine } : intendedLocation(situation);
}

/**
 * `recorded`: the one that the record describes. `unrecorded`: tagged as this claim's, but the record is lost or is of
 * another, as after a restore by hand. `foreign`: not ours to touch.
 */
export function tieTo(
  database: Database,
  { id, record }: Pick<Situation, 'id' | 'record'>,
): 'recorded' | 'unrecorded' | 'foreign' {
  const { claim: named, incarnation } = database.ownership;
  const tagged = named === digestOf(id);
  const live = record?.state === 'deleted' ? undefined : record;
  if (live?.resourceId === database.resourceId) {
    const handedToUs = database.tags?.[ADOPTION_TAG] === adoptionTagFor(id);
    return tagged || named === undefined || handedToUs ? 'recorded' : 'foreign';
  }
  if (!tagged) return 'foreign';
  return live && live.resourceId === undefined && live.incarnation === incarnation ? 'recorded' : 'unrecorded';
}

/** A later claim of the same name gets a database only if it asks for that very kind of database. */
export function mismatch({ claim, record }: Situation): Refusal | undefined {
  if (!record || record.state === 'deleted') return undefined;
  const { engine, environment, databaseName = record.database } = claim.spec;
  const differences = [
    ['engine', record.engine, engine],
    ['environment', record.environment, environment],
    ['className', record.className, classNameOf(claim)],
    ['databaseName', record.database, databaseName],
  ].flatMap(([field, had, asked]) => (had === asked ? [] : `${String(field)} ${String(had)}`));
  if (differences.length === 0) return undefined;
  const message = `an earlier claim of this name left ${record.identifier}, with ${differences.join(' and ')}; re-create this claim to match it, or give it another name`;
  return { reason: 'DatabaseMismatch', message };
}

export function wasReady({ claim }: Pick<Situation, 'claim'>): boolean {
  return findCondition(claim, 'Ready')?.status === 'True';
}

/** Changes whenever the claim's or the class's spec does. */
export function revisionOf({ claim, policy }: Situation): string {
  return [claim.metadata.generation, policy?.metadata.uid?.slice(0, 8), policy?.metadata.generation].join('.');
}
