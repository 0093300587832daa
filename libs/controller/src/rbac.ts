import { groupOf, KubeEvent, Lease, type Kind, type KubeObject } from '@chandler/kube';
import { leaseNameOf, type Controller, type Operator } from './definition.ts';

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

function rule(kind: Kind, verbs: string[], subresource = ''): PolicyRule {
  return { apiGroups: [groupOf(kind)], resources: [kind.plural + subresource], verbs };
}

interface Need {
  kind: Kind;
  verbs: string[];
  subresource?: string;
}

function needsOf(controller: Controller): Need[] {
  const { for: kind, owns = [], prunes = [], removes = [], watches = [], reads = [], finalizer } = controller;
  return [
    { kind, verbs: ['get', 'list', 'watch', ...(finalizer ? ['patch'] : [])] },
    { kind, verbs: ['update'], subresource: '/status' },
    // Needed to set blockOwnerDeletion on children.
    ...(owns.length > 0 ? [{ kind, verbs: ['update'], subresource: '/finalizers' }] : []),
    ...owns.map((owned) => ({ kind: owned, verbs: ['get', 'list', 'watch', 'create', 'patch'] })),
    ...prunes.map((pruned) => ({ kind: pruned, verbs: ['delete'] })),
    ...removes.map((removed) => ({ kind: removed, verbs: ['get', 'delete'] })),
    ...watches.map((watched) => ({ kind: watched.kind, verbs: ['list', 'watch'] })),
    ...reads.map((read) => ({ kind: read, verbs: ['get'] })),
    ...(controller.delegates ?? []),
    { kind: KubeEvent, verbs: ['create', 'patch'] },
  ];
}

function merged(needs: Need[]): PolicyRule[] {
  const byResource = Map.groupBy(
    needs.map(({ kind, verbs, subresource }) => rule(kind, verbs, subresource)),
    ({ apiGroups, resources }) => `${apiGroups.join()}/${resources.join()}`,
  );
  return [...byResource.values()].map((rules) =>
    rules.reduce((all, next) => ({ ...all, verbs: [...new Set([...all.verbs, ...next.verbs])] })),
  );
}

export interface OperatorRules {
  /** For a Role in each watched namespace, or a ClusterRole when all are watched. */
  namespaced: PolicyRule[];
  /** For a ClusterRole. */
  cluster: PolicyRule[];
  /** For a Role in the operator's own namespace. */
  lease: PolicyRule[];
}

/** Exactly the rights that the controllers' declarations call for, split by where they must be granted. */
export function rulesFor(operator: Operator): OperatorRules {
  const { controllers, reads = [] } = operator;
  const needs = [...controllers.flatMap(needsOf), ...reads.map((kind): Need => ({ kind, verbs: ['get'] }))];
  return {
    namespaced: merged(needs.filter(({ kind }) => kind.scope === 'Namespaced')),
    cluster: merged(needs.filter(({ kind }) => kind.scope === 'Cluster')),
    lease:
      controllers.length === 0
        ? []
        : [
            // A create cannot be limited by name.
            rule(Lease, ['create']),
            { ...rule(Lease, ['get', 'list', 'watch', 'update']), resourceNames: [leaseNameOf(operator)] },
          ],
  };
}

/** The ServiceAccount and roles of an operator that watches every namespace. */
export function rbacFor(operator: Operator, namespace: string): (KubeObject & { rules?: PolicyRule[] })[] {
  const { name } = operator;
  const { namespaced, cluster, lease } = rulesFor(operator);
  const apiGroup = 'rbac.authorization.k8s.io';
  const granted = (kind: string, metadata: KubeObject['metadata'], rules: PolicyRule[]): KubeObject[] => {
    const role = { apiVersion: `${apiGroup}/v1`, kind, metadata, rules };
    const binding = {
      apiVersion: `${apiGroup}/v1`,
      kind: `${kind}Binding`,
      metadata: { ...metadata },
      roleRef: { apiGroup, kind, name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    };
    return [role, binding];
  };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    ...granted('ClusterRole', { name }, [...namespaced, ...cluster]),
    ...(lease.length > 0 ? granted('Role', { name, namespace }, lease) : []),
  ];
}
