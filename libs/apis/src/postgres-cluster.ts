import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import { extensions, previousNeededBy, rotation } from './database-fields.ts';
import { sharedWith } from './database-sharing.ts';
import { backups, restoreFrom, clusterName, volumeSize } from './postgres-backups.ts';
import { POSTGRES_GROUP } from './postgres-cluster-names.ts';
import { networkPolicy, placement } from './postgres-placement.ts';
import { imagePullSecrets, objectName, resources } from './website-container.ts';

/** Those on which durability, replication, backups or logins depend, and those that run or read something else. */
const RESERVED = [
  'archive_(mode|command|library|cleanup_command)|restore_command|recovery_.*|primary_.*|hot_standby',
  'fsync|full_page_writes|wal_level|wal_log_hints|synchronous_.*|max_slot_wal_keep_size',
  'ssl.*|password_encryption|port|listen_addresses|unix_socket_.*|cluster_name|update_process_title',
  '.*_file|data_directory|include.*',
].join('|');

const parameters = field(
  z.record(
    z
      .string()
      .max(63)
      .regex(/^[a-z][a-z0-9_.]*$/),
    z.union([
      z.int(),
      z
        .string()
        .max(1024)
        .regex(/^[ -~]*$/),
    ]),
  ),
  {
    maxProperties: 100,
    rules: [
      {
        rule: `self.all(name, !name.matches('^(${RESERVED})$'))`,
        message:
          'parameters that govern durability, replication, archiving, TLS, addresses or files are set by the operator',
      },
    ],
  },
);

const version = z
  .string()
  .max(5)
  .regex(/^1[67](\.[0-9]{1,2})?$/)
  .default('16');

const majorIn = (object: string): string => `int(${object}.spec.version.split('.')[0])`;
/** After an upgrade that failed or has not begun, the version may go back to that of the data. */
const noLowerMajor = {
  rule: `${majorIn('self')} >= ${majorIn('oldSelf')} || (has(oldSelf.status) && has(oldSelf.status.major) && ${majorIn('self')} >= oldSelf.status.major)`,
  message: 'the major version cannot change to a lower one; restore a backup from before the upgrade instead',
  fieldPath: '.spec.version',
};

const pooler = z.object({
  replicas: z.int().min(1).max(9).default(2).describe('How many PgBouncer Pods to run.'),
  poolSize: z
    .int()
    .min(1)
    .max(1000)
    .default(20)
    .describe('The maximum number of connections from each PgBouncer Pod to one database.'),
  maxClients: z
    .int()
    .min(1)
    .max(20_000)
    .default(1000)
    .describe('The maximum number of client connections to each PgBouncer Pod.'),
});

const importFrom = z.object({
  secretName: objectName.describe(
    "A Secret with the keys host, username, password and database, and optionally port and ca.crt. A DatabaseClaim's Secret has them.",
  ),
});

const logicalSlot = z.object({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z][a-z0-9_]*$/)
    .describe("The slot's name."),
  plugin: z.enum(['pgoutput', 'test_decoding']).optional().describe('Its output plugin; by default pgoutput.'),
});

const time = z.iso.datetime().optional();

const member = z.object({
  name: z.string().describe('Its Pod.'),
  role: z
    .enum(['primary', 'synchronous-standby', 'standby'])
    .describe('A synchronous standby has every acknowledged commit.'),
  healthy: z.boolean().describe('Whether it serves as the primary, or streams from it.'),
  state: z.string().describe("Its state as Patroni reports it, or else its Pod's state."),
  lagMB: z.int().optional().describe('Its replication lag, in whole MiB of WAL.'),
});

export const PostgresCluster = defineKind({
  group: POSTGRES_GROUP,
  version: 'v1alpha1',
  kind: 'PostgresCluster',
  plural: 'postgresclusters',
  shortNames: ['pg'],
  categories: ['chandler'],
  description: 'PostgreSQL in the cluster, replicated, with automatic failover and continuous backups.',
  name: clusterName,
  rules: [
    noLowerMajor,
    {
      rule: '!has(self.spec.importFrom) || !has(self.spec.restoreFrom)',
      message: 'give importFrom or restoreFrom, not both',
      fieldPath: '.spec.importFrom',
    },
  ],
  spec: z.object({
    replicas: z.int().min(1).max(9).describe('How many PostgreSQL servers (members) to run, including the primary.'),
    storage: volumeSize.describe("The minimum size of each member's volume, such as 100Gi. Volumes never shrink."),
    version: version.describe(
      'The PostgreSQL version, 16 or 17. A minor version, such as 16.1, is a minimum. Raising the major version upgrades the data in place.',
    ),
    image: z
      .string()
      .max(512)
      .regex(/^[!-~]+$/)
      .optional()
      .describe(
        "Pins a build of Chandler's database image. By default, the operator chooses the image for the major version.",
      ),
    imagePullSecrets: imagePullSecrets.optional().describe('Secrets with which to log in to the registry.'),
    replication: z
      .enum(['synchronous', 'synchronous-if-possible', 'asynchronous'])
      .default('synchronous')
      .describe(
        'Whether a commit waits for a standby: always (`synchronous`), only while one is available (`synchronous-if-possible`), or never (`asynchronous`).',
      ),
    storageClassName: field(objectName, { rules: [{ rule: 'self == oldSelf', message: 'is immutable once set' }] })
      .optional()
      .describe("The StorageClass of all its volumes. By default, the Kubernetes cluster's default StorageClass."),
    resources: resources.optional().describe("The requests and limits of PostgreSQL's container."),
    parameters: parameters.optional().describe('PostgreSQL parameters, such as max_connections, in lower case.'),
    ...placement,
    networkPolicy: networkPolicy
      .optional()
      .describe('Creates a NetworkPolicy that admits only the client Pods named here.'),
    pooler: pooler.optional().describe("Puts PgBouncer between the application's Secret and the primary."),
    rotation: rotation.optional().describe("Replaces the password in the application's Secret on a schedule."),
    extensions: extensions.describe(
      'Extensions to create in the database `app`, such as vector. Removing one from the list does not drop it.',
    ),
    logicalSlots: field(z.array(logicalSlot).max(8), { listType: 'map', listKeys: ['name'] })
      .optional()
      .describe('Logical replication slots for the database `app`, which are kept on every member.'),
    sharedWith,
    backups: backups.prefault({}).describe('When base backups are taken, how many are kept, and where.'),
    restoreFrom: restoreFrom.optional().describe("Starts a new cluster from another's backups instead of empty."),
    importFrom: importFrom.optional().describe('Starts a new cluster with a copy of any PostgreSQL database.'),
  }),
  status: z.object({
    phase: z
      .enum(['Creating', 'Restoring', 'Running', 'Unavailable'])
      .optional()
      .describe('A summary of the state. `Running` means that the cluster accepts writes.'),
    healthyReplicas: z.int().optional().describe('How many members are healthy, the primary included.'),
    primary: z.string().optional().describe('The member that is primary.'),
    version: z.string().optional().describe('The version that the primary really runs.'),
    major: z.int().optional().describe('The major version of the data on the volumes.'),
    members: field(z.array(member), { listType: 'map', listKeys: ['name'] })
      .optional()
      .describe('Each member.'),
    archive: z.string().optional().describe('The name under which this database keeps its backups and WAL.'),
    lastBackupAt: z.iso.datetime().optional().describe('When the last good base backup ended.'),
    restorableFrom: z.iso
      .datetime()
      .optional()
      .describe('The earliest restorable time, which is when the oldest retained base backup finished.'),
    connectionSecretRef: z.string().optional().describe("The Secret with the application's login."),
    secretRevision: z.string().optional().describe('Changes when the Secret gets a new password, authority or host.'),
    rotation: z
      .object({
        lastAt: time,
        nextAt: time,
        previousEndsAt: time,
        previousNeededBy,
        requestAnswered: z.string().optional().describe('The last value of the annotation `rotate` that was acted on.'),
        leakAnswered: z.string().optional().describe('The last value of the annotation `leaked` that was acted on.'),
      })
      .optional()
      .describe(
        'When the password was last rotated, when it will be next, and when the previous password stops working.',
      ),
    extensions: z.array(z.string()).optional().describe('The extensions in the spec that have been created.'),
    hostedDatabases: z.int().optional().describe("How many claims' databases it hosts as a shared server."),
  }),
  columns: [
    { name: 'Phase', type: 'string', path: '.status.phase' },
    { name: 'Replicas', type: 'integer', path: '.spec.replicas' },
    { name: 'Healthy', type: 'integer', path: '.status.healthyReplicas' },
    { name: 'Primary', type: 'string', path: '.status.primary' },
    { name: 'Version', type: 'string', path: '.status.version' },
    { name: 'Backup', type: 'date', path: '.status.lastBackupAt' },
  ],
});
export type PostgresCluster = ObjectOf<typeof PostgresCluster>;
