import type * as models from '@kubernetes/client-node';
import type { Kind, KubeObject } from './objects.ts';

type WireKey<Key> = Key extends `_${infer Name}`
  ? Name
  : Key extends `x_kubernetes_${infer Name}`
    ? `x-kubernetes-${Dashed<Name>}`
    : Key;
type Dashed<Name> = Name extends `${infer Head}_${infer Tail}` ? `${Head}-${Dashed<Tail>}` : Name & string;

/** A generated model as it is on the wire: the generator renames keys such as `from` and turns times into dates. */
export type Wire<Model> = Model extends Date
  ? string
  : Model extends (infer Item)[]
    ? Wire<Item>[]
    : Model extends object
      ? { [Key in keyof Model as WireKey<Key>]: Wire<Model[Key]> }
      : Model;

type BuiltIn<ApiVersion extends string, Name extends string, Model> = Wire<Omit<Model, keyof KubeObject>> &
  KubeObject & { apiVersion: ApiVersion; kind: Name };

function builtIn<T extends KubeObject>(
  apiVersion: T['apiVersion'],
  kind: T['kind'],
  plural: string,
  scope: Kind['scope'] = 'Namespaced',
): Kind<T> {
  return { apiVersion, kind, plural, scope };
}

export type ConfigMap = BuiltIn<'v1', 'ConfigMap', models.V1ConfigMap>;
export const ConfigMap = builtIn<ConfigMap>('v1', 'ConfigMap', 'configmaps');

export type KubeEvent = BuiltIn<'v1', 'Event', models.CoreV1Event>;
export const KubeEvent = builtIn<KubeEvent>('v1', 'Event', 'events');

export type Namespace = BuiltIn<'v1', 'Namespace', models.V1Namespace>;
export const Namespace = builtIn<Namespace>('v1', 'Namespace', 'namespaces', 'Cluster');

export type Pod = BuiltIn<'v1', 'Pod', models.V1Pod>;
export const Pod = builtIn<Pod>('v1', 'Pod', 'pods');

export type Secret = BuiltIn<'v1', 'Secret', models.V1Secret>;
export const Secret = builtIn<Secret>('v1', 'Secret', 'secrets');

export type Service = BuiltIn<'v1', 'Service', models.V1Service>;
export const Service = builtIn<Service>('v1', 'Service', 'services');

export type ServiceAccount = BuiltIn<'v1', 'ServiceAccount', models.V1ServiceAccount>;
export const ServiceAccount = builtIn<ServiceAccount>('v1', 'ServiceAccount', 'serviceaccounts');

export type Deployment = BuiltIn<'apps/v1', 'Deployment', models.V1Deployment>;
export const Deployment = builtIn<Deployment>('apps/v1', 'Deployment', 'deployments');

export type Lease = BuiltIn<'coordination.k8s.io/v1', 'Lease', models.V1Lease>;
export const Lease = builtIn<Lease>('coordination.k8s.io/v1', 'Lease', 'leases');

export type PodDisruptionBudget = BuiltIn<'policy/v1', 'PodDisruptionBudget', models.V1PodDisruptionBudget>;
export const PodDisruptionBudget = builtIn<PodDisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);

export type Ingress = BuiltIn<'networking.k8s.io/v1', 'Ingress', models.V1Ingress>;
export const Ingress = builtIn<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');

export type NetworkPolicy = BuiltIn<'networking.k8s.io/v1', 'NetworkPolicy', models.V1NetworkPolicy>;
export const NetworkPolicy = builtIn<NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');

export type CustomResourceDefinition = BuiltIn<
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  models.V1CustomResourceDefinition
>;
export const CustomResourceDefinition = builtIn<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
  'Cluster',
);

export type StatefulSet = BuiltIn<'apps/v1', 'StatefulSet', models.V1StatefulSet>;
export const StatefulSet = builtIn<StatefulSet>('apps/v1', 'StatefulSet', 'statefulsets');

export type PersistentVolumeClaim = BuiltIn<'v1', 'PersistentVolumeClaim', models.V1PersistentVolumeClaim>;
export const PersistentVolumeClaim = builtIn<PersistentVolumeClaim>(
  'v1',
  'PersistentVolumeClaim',
  'persistentvolumeclaims',
);

export type Job = BuiltIn<'batch/v1', 'Job', models.V1Job>;
export const Job = builtIn<Job>('batch/v1', 'Job', 'jobs');

export type CronJob = BuiltIn<'batch/v1', 'CronJob', models.V1CronJob>;
export const CronJob = builtIn<CronJob>('batch/v1', 'CronJob', 'cronjobs');

export type Role = BuiltIn<'rbac.authorization.k8s.io/v1', 'Role', models.V1Role>;
export const Role = builtIn<Role>('rbac.authorization.k8s.io/v1', 'Role', 'roles');

export type RoleBinding = BuiltIn<'rbac.authorization.k8s.io/v1', 'RoleBinding', models.V1RoleBinding>;
export const RoleBinding = builtIn<RoleBinding>('rbac.authorization.k8s.io/v1', 'RoleBinding', 'rolebindings');
