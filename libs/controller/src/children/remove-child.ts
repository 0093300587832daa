import { isKubeError, type Kind, type KubeClient, type Live } from '@chandler/kube';
import type { Logger } from '@chandler/telemetry';
import type { Sources } from '../reconcile/triggers.ts';
import { belongsTo, controllerOf } from './ownership.ts';

interface Parts {
  sources: Sources;
  kube: KubeClient;
  signal: AbortSignal;
  log: Logger;
}

/** Deletes this very object, if it is the owner's child or a child's child. Resolves to whether it is gone. */
export async function removeChild(kind: Kind, child: Live, owner: Live, parts: Parts): Promise<boolean> {
  const { sources, kube, signal, log } = parts;
  const { name, uid, deletionTimestamp } = child.metadata;
  if (!belongsTo(child, owner) && !isGrandchild(child, owner, sources)) {
    throw new Error(`${kind.kind} ${name} was not deleted, because it does not belong to this ${owner.kind}`);
  }
  if (!deletionTimestamp) {
    try {
      await kube.delete(kind, child.metadata, { signal, preconditions: { uid } });
      log.info({ child: `${kind.kind} ${name}` }, 'deleted a child');
    } catch (error) {
      // It has gone already, and another object may have its name.
      if (!isKubeError(error, 404) && !isKubeError(error, 409)) throw error;
    }
  }
  return noteDeletion(kind, child, parts);
}

/** Tells the caches what became of a deleted object: finalizers and a Pod's grace period make it linger. */
export async function noteDeletion(kind: Kind, child: Live, parts: Parts, writer?: object): Promise<boolean> {
  const { sources, kube, signal } = parts;
  const { uid } = child.metadata;
  const live = await kube.get(kind, child.metadata, { signal });
  const lingering = live?.metadata.uid === uid ? live : undefined;
  for (const store of [sources.owned.get(kind), sources.watched.get(kind)]) {
    if (store?.get(child.metadata)?.metadata.uid !== uid) continue;
    if (lingering) store.record(lingering, writer);
    else store.forget(child, writer);
  }
  return !lingering;
}

function isGrandchild(object: Live, owner: Live, { owned }: Sources): boolean {
  const controller = controllerOf(object);
  if (!controller) return false;
  return owned.values().some((store) => {
    const parent = store.get({ name: controller.name, namespace: object.metadata.namespace });
    return parent?.metadata.uid === controller.uid && belongsTo(parent, owner);
  });
}
