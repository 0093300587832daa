import { groupOf, type KubeObject, type Live, type OwnerReference } from '@chandler/kube';
import { StalledError } from '../status/outcome.ts';

/** Ties an object to its owner by name alone, so that it outlives the owner and passes to the next of that name. */
const KEPT_FOR_ANNOTATION = 'platform.example.com/kept-for';

type KindName = Pick<KubeObject, 'apiVersion' | 'kind'>;

const prefixOf = (kind: KindName): string => `${groupOf(kind)}/${kind.kind}/`;

/** The annotations of a kept child. Put them in the template of objects that others make for you, such as volumes. */
export function keptFor(owner: KubeObject): Record<string, string> {
  return { [KEPT_FOR_ANNOTATION]: prefixOf(owner) + owner.metadata.name };
}

export function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find((reference) => reference.controller);
}

/** The name of the object of this kind that the child belongs to, if any. */
export function ownerNameOf(child: KubeObject, kind: KindName): string | undefined {
  const controller = controllerOf(child);
  if (controller) return prefixOf(controller) === prefixOf(kind) ? controller.name : undefined;
  const kept = child.metadata.annotations?.[KEPT_FOR_ANNOTATION];
  return kept?.startsWith(prefixOf(kind)) ? kept.slice(prefixOf(kind).length) : undefined;
}

/** Whether the owner controls the child, or nobody does and it is kept for the owner. */
export function belongsTo(child: KubeObject, owner: Live): boolean {
  const { uid, name, namespace = child.metadata.namespace } = owner.metadata;
  if (namespace !== child.metadata.namespace) return false;
  const controller = controllerOf(child);
  return controller ? controller.uid === uid : ownerNameOf(child, owner) === name;
}

/** Stalls the owner unless the child is its own, or an earlier owner's of the same name. */
export function assertNoNameConflict(child: KubeObject, owner: KubeObject): void {
  if (ownerNameOf(child, owner) === owner.metadata.name) return;
  throw new StalledError(
    'NameConflict',
    `${child.kind} ${child.metadata.name} already exists and does not belong to this ${owner.kind}; remove it, or give the ${owner.kind} another name`,
  );
}
