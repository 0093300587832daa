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

function rulesOf({ for: kind, owns = [], watches = [], reads = [], finalizer }: Controller): PolicyRule[] {
  return [
    rule(kind, ['get', 'list', 'watch', ...(finalizer ? ['patch'] : [])]),
    rule(kind, ['update'], '/status'),
    // Needed to set blockOwnerDeletion on children.
    ...(owns.length > 0 ? [rule(kind, ['update'], '/finalizers')] : []),
    ...owns.map((owned) => rule(owned, ['get', 'list', 'watch', 'create', 'patch'])),
    ...watches.map((watched) => rule(watched.kind, ['list', 'watch'])),
    ...reads.map((read) => rule(read, ['get'])),
    rule(KubeEvent, ['create', 'patch']),
  ];
}

/** The operator's ServiceAccount, with exactly the rights that its controllers' declarations call for. */
export function rbacFor(operator: Operator, namespace: string): (KubeObject & { rules?: PolicyRule[] })[] {
  const { name } = operator;
  const byResource = Map.groupBy(
    operator.controllers.flatMap(rulesOf),
    ({ apiGroups, resources }) => `${apiGroups.join()}/${resources.join()}`,
  );
  const clusterRules = [...byResource.values()].map((rules) =>
    rules.reduce((merged, next) => ({ ...merged, verbs: [...new Set([...merged.verbs, ...next.verbs])] })),
  );
  const leaseRules = [
    // A create cannot be limited by name.
    rule(Lease, ['create']),
    { ...rule(Lease, ['get', 'list', 'watch', 'update']), resourceNames: [leaseNameOf(operator)] },
  ];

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
    ...granted('ClusterRole', { name }, clusterRules),
    ...granted('Role', { name, namespace }, leaseRules),
  ];
}
