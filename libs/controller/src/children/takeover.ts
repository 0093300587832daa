import type { Kind, KubeClient, Live } from '@chandler/kube';
import { assertNoNameConflict } from './ownership.ts';

/** The garbage collector gets the first turn, so that deleting and re-creating an owner makes its children anew. */
const COLLECTOR_TURN_MS = 10_000;

export interface TakeoverOptions {
  kube: KubeClient;
  owner: Live;
  ownerKind: Kind;
  keep: boolean;
  signal: AbortSignal;
}

/**
 * For an object that is not the owner's. Throws, unless an earlier owner of the same name has left it behind: after an
 * outage of the API server, the collector can miss a deletion for good.
 */
export async function assertMayTakeOver(
  live: Live,
  { kube, owner, ownerKind, keep, signal }: TakeoverOptions,
): Promise<void> {
  assertNoNameConflict(live, owner);
  const { uid, creationTimestamp } = owner.metadata;
  const overdue = Date.now() - Date.parse(creationTimestamp) > COLLECTOR_TURN_MS;
  // What must be kept never goes into an object that may yet be collected.
  if (overdue && !keep && !live.metadata.deletionTimestamp) {
    // If the cache is behind, it may be this owner that is the earlier one.
    const present = await kube.get(ownerKind, owner.metadata, { signal });
    if (present?.metadata.uid === uid) return;
  }
  const child = `${live.kind} ${live.metadata.name}`;
  throw new Error(
    `waiting for ${child} of an earlier ${owner.kind} of this name to be garbage-collected; delete it if it stays`,
  );
}
