import type { Kind, KubeClient, Live } from '@chandler/kube';
import { StalledError } from '../status/outcome.ts';
import { ownerNameOf } from './ownership.ts';

/** The garbage collector gets the first turn, so that deleting and re-creating an owner makes its children anew. */
const COLLECTOR_TURN_MS = 10_000;

export interface TakeoverOptions {
  kube: KubeClient;
  owner: Live;
  ownerKind: Kind;
  signal: AbortSignal;
}

/**
 * For an object that is not the owner's. Throws, unless an earlier owner of the same name has left it behind: after an
 * outage of the API server, the collector can miss a deletion for good.
 */
export async function assertMayTakeOver(
  live: Live,
  { kube, owner, ownerKind, signal }: TakeoverOptions,
): Promise<void> {
  const child = `${live.kind} ${live.metadata.name}`;
  const { name, uid, creationTimestamp } = owner.metadata;
  if (ownerNameOf(live, owner) !== name) {
    throw new StalledError(
      'NameConflict',
      `${child} already exists and does not belong to this ${owner.kind}; remove it, or give the ${owner.kind} another name`,
    );
  }
  const overdue = Date.now() - Date.parse(String(creationTimestamp)) > COLLECTOR_TURN_MS;
  // If the cache is behind, it may be this owner that is the earlier one.
  if (
    overdue &&
    !live.metadata.deletionTimestamp &&
    (await kube.get(ownerKind, owner.metadata, { signal }))?.metadata.uid === uid
  )
    return;
  throw new Error(`waiting for ${child} of an earlier ${owner.kind} of this name to be garbage-collected`);
}
