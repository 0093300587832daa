import { keptFor } from '@chandler/controller';
import type { StatefulSet } from '@chandler/kube';
import { memberVariables } from '../backups/pgbackrest.ts';
import { labelsOf, majorOf, nameOf } from '../names.ts';
import {
  containerOf,
  DATA_FOLDER,
  keysAnnotation,
  PGBACKREST_PORT,
  podOf,
  POSTGRES_PORT,
  secretVariable,
  SETTINGS_FOLDER,
  SOCKET_FOLDER,
  variables,
  type Blueprint,
  type Container,
  type PodSpec,
  type Variable,
} from '../pod-parts.ts';
import { scopeLabelOf } from '../state/shared-state.ts';
import { PATRONI_PORT } from './patroni.ts';

const DEFAULT_RESOURCES = { requests: { cpu: '100m', memory: '256Mi' } };

function environmentOf(blueprint: Blueprint): Variable[] {
  const { cluster } = blueprint;
  const ofPod = (name: string, fieldPath: string): Variable => ({
    name,
    valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath } },
  });
  const password = (name: string, login: string): Variable =>
    secretVariable(`PATRONI_${name}_PASSWORD`, nameOf(cluster, 'keys'), `${login}-password`);
  return [
    ofPod('POD_NAME', 'metadata.name'),
    ofPod('POD_IP', 'status.podIP'),
    password('REPLICATION', 'replicator'),
    password('REWIND', 'rewinder'),
    password('RESTAPI', 'patroni'),
    ...variables({
      CLUSTER: cluster.metadata.name,
      MAJOR: majorOf(cluster),
      PGDATA: DATA_FOLDER,
      PGHOST: SOCKET_FOLDER,
      // A WAL sender that is stuck writing to a dead standby would hold up commits and checkpoints for as long as TCP retries.
      PGOPTIONS: '-c tcp_user_timeout=20s',
      PATRONICTL_CONFIG_FILE: `${SETTINGS_FOLDER}/patroni.json`,
      PATRONI_NAME: '$(POD_NAME)',
      PATRONI_RESTAPI_USERNAME: 'patroni',
      PATRONI_RESTAPI_CONNECT_ADDRESS: `$(POD_IP):${PATRONI_PORT}`,
      PATRONI_POSTGRESQL_CONNECT_ADDRESS: `$(POD_IP):${POSTGRES_PORT}`,
    }),
    ...memberVariables(blueprint),
  ];
}

function memberPod(blueprint: Blueprint): PodSpec {
  const { cluster } = blueprint;
  const data = { name: 'data', mountPath: '/var/lib/postgresql/data' };
  const database = {
    env: environmentOf(blueprint),
    resources: cluster.spec.resources ?? DEFAULT_RESOURCES,
    volumeMounts: [data, { name: 'shared-memory', mountPath: '/dev/shm' }],
  } as Partial<Container>;
  const probe = (path: string): Container['livenessProbe'] => ({
    httpGet: { path, port: PATRONI_PORT, scheme: 'HTTPS' },
    timeoutSeconds: 5,
  });
  const apartBy = (
    topologyKey: string,
    weight: number,
  ): { weight: number; podAffinityTerm: { topologyKey: string; labelSelector: object } } => ({
    weight,
    podAffinityTerm: { topologyKey, labelSelector: { matchLabels: labelsOf(cluster, 'member') } },
  });
  return podOf(blueprint, {
    serviceAccountName: nameOf(cluster, 'postgres'),
    automountServiceAccountToken: true,
    terminationGracePeriodSeconds: 120,
    affinity: {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          apartBy('kubernetes.io/hostname', 100),
          apartBy('topology.kubernetes.io/zone', 50),
        ],
      },
    },
    initContainers: [
      containerOf(blueprint, { ...database, name: 'prepare', args: ['python3', '-m', 'member.prepare'] }),
    ],
    containers: [
      containerOf(blueprint, {
        ...database,
        name: 'postgres',
        args: ['python3', '-m', 'member.start'],
        ports: [{ name: 'postgres', containerPort: POSTGRES_PORT }],
        readinessProbe: { ...probe('/readiness'), periodSeconds: 2 },
        livenessProbe: { ...probe('/liveness'), periodSeconds: 10, failureThreshold: 12 },
      }),
      containerOf(blueprint, {
        name: 'pgbackrest',
        args: ['pgbackrest', 'server'],
        env: memberVariables(blueprint),
        ports: [{ name: 'pgbackrest', containerPort: PGBACKREST_PORT }],
        volumeMounts: [data],
      }),
    ],
    volumes: [{ name: 'shared-memory', emptyDir: { medium: 'Memory' } }],
  });
}

/** Kubernetes replaces no Pod by itself, because only the operator knows which one is the primary. */
export function statefulSetFor(blueprint: Blueprint, replicas: number, live?: StatefulSet): StatefulSet {
  const { cluster } = blueprint;
  const labels = labelsOf(cluster, 'member');
  // The template cannot change. The operator makes and grows the claims itself.
  const { resources, storageClassName } = live?.spec?.volumeClaimTemplates?.[0]?.spec ?? {
    resources: { requests: { storage: cluster.spec.storage } },
    storageClassName: cluster.spec.storageClassName,
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: cluster.metadata.name, labels },
    spec: {
      replicas,
      serviceName: nameOf(cluster, 'headless'),
      podManagementPolicy: 'Parallel',
      updateStrategy: { type: 'OnDelete' },
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
      selector: { matchLabels: labels },
      template: {
        metadata: {
          labels: { ...labels, ...scopeLabelOf(cluster) },
          annotations: { ...keysAnnotation(blueprint), 'kubectl.kubernetes.io/default-container': 'postgres' },
        },
        spec: memberPod(blueprint),
      },
      volumeClaimTemplates: [
        {
          metadata: { name: 'data', annotations: keptFor(cluster) },
          spec: { accessModes: ['ReadWriteOnce'], resources, storageClassName },
        },
      ],
    },
  };
}
