import type { PostgresCluster } from '@chandler/apis';
import type { PolicyRule } from '@chandler/controller';
import type { PodDisruptionBudget, Role, RoleBinding, Service, ServiceAccount } from '@chandler/kube';
import { labelsOf, MAX_MEMBERS, memberNames, metadataOf, nameOf, ROLE_LABEL } from '../names.ts';
import { PGBACKREST_PORT, POSTGRES_PORT } from '../pod-parts.ts';
import { PARTS } from '../state/shared-state.ts';

const RBAC = 'rbac.authorization.k8s.io';

export function servicesFor(cluster: PostgresCluster): Service[] {
  const members = labelsOf(cluster, 'member');
  const postgres = { name: 'postgres', port: POSTGRES_PORT };
  const service = (suffix: string, spec: Service['spec']): Service => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadataOf(cluster, suffix),
    spec: { ports: [postgres], ...spec },
  });
  return [
    service('headless', { selector: members, clusterIP: 'None', publishNotReadyAddresses: true }),
    service('rw', {
      selector: { ...members, [ROLE_LABEL]: 'primary' },
      ports: [postgres, { name: 'pgbackrest', port: PGBACKREST_PORT }],
      // The role alone decides: neither a slow probe nor a failing sidecar may stop writes.
      publishNotReadyAddresses: true,
    }),
    service('ro', { selector: { ...members, [ROLE_LABEL]: 'replica' } }),
  ];
}

export function disruptionBudgetFor(cluster: PostgresCluster): PodDisruptionBudget {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadataOf(cluster, 'postgres'),
    spec: { maxUnavailable: 1, selector: { matchLabels: labelsOf(cluster, 'member') } },
  };
}

/** Patroni can change its own Pods and ConfigMaps, and no others. Listing cannot be limited by name. */
export function accessFor(cluster: PostgresCluster): [ServiceAccount, Role, RoleBinding] {
  const metadata = metadataOf(cluster, 'postgres');
  const { name } = metadata;
  const own = (resource: string, resourceNames: string[]): PolicyRule => ({
    apiGroups: [''],
    resources: [resource],
    resourceNames,
    verbs: ['get', 'patch'],
  });
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'Role',
      metadata,
      rules: [
        { apiGroups: [''], resources: ['pods', 'configmaps'], verbs: ['list', 'watch'] },
        own('pods', memberNames(cluster, MAX_MEMBERS)),
        own(
          'configmaps',
          PARTS.map((part) => nameOf(cluster, `patroni-${part}`)),
        ),
      ],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: cluster.metadata.namespace }],
    },
  ];
}
