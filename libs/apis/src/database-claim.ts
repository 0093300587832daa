import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import {
  DATABASE_GROUP,
  ENGINES,
  ENVIRONMENTS,
  extensions,
  interval,
  namespaceName,
  objectName,
  parameters,
  previousNeededBy,
  rotation,
  SIZES,
  version,
} from './database-fields.ts';
import { tags } from './database-settings.ts';
import { sharedWith, sharingStatus } from './database-sharing.ts';
import { secretOptions } from './secret-options.ts';

const adopt = z.object({
  identifier: z
    .string()
    .max(63)
    .regex(/^[a-z](-?[a-z0-9])*$/)
    .describe("The RDS instance, Aurora cluster or ElastiCache replication group, in the class's account and region."),
  passwordSecret: objectName
    .optional()
    .describe("A Secret in the claim's namespace whose key `password` holds the database's present password."),
  resetPassword: z
    .boolean()
    .optional()
    .describe(
      'Allows Chandler to reset the master password if no known password works. Clients that use the old password are then locked out.',
    ),
  observeOnly: z
    .boolean()
    .optional()
    .describe('While true, nothing is changed or deleted, and `status.wouldChange` lists what adopting would change.'),
});

const restoreFrom = field(
  z.object({
    snapshot: objectName
      .optional()
      .describe('The name of a DatabaseSnapshot. The object may have been deleted, if its snapshot was retained.'),
    claim: objectName
      .optional()
      .describe(
        "The name of a claim to restore from its automated backups. A branch copies the claim's current data instead. Not available for redis.",
      ),
    namespace: namespaceName
      .optional()
      .describe(
        'The namespace of `claim`; by default this one. A claim in another namespace must allow `copy` in its `sharedWith`.',
      ),
    restoredServer: objectName
      .optional()
      .describe(
        "For a database on a shared PostgresCluster: the name of a second PostgresCluster, restored from that server's backups, to copy the database from.",
      ),
    time: z.iso
      .datetime({ offset: true })
      .optional()
      .describe('The moment to restore `claim` to; by default the latest.'),
    finalSnapshotOf: objectName
      .optional()
      .describe("The name of a deleted claim whose final snapshot to restore. It may be this claim's own name."),
    awsSnapshot: z
      .string()
      .max(255)
      .regex(/^[-:a-zA-Z0-9.]+$/)
      .optional()
      .describe(
        "The AWS name of a snapshot of any claim in this namespace, as listed in that claim's `status.restorable.snapshots`.",
      ),
  }),
  {
    rules: [
      {
        rule: '[has(self.snapshot), has(self.claim), has(self.finalSnapshotOf), has(self.awsSnapshot)].exists_one(given, given)',
        message: 'give exactly one of snapshot, claim, finalSnapshotOf and awsSnapshot',
      },
      { rule: '!has(self.time) || has(self.claim)', message: 'time goes with claim' },
      { rule: '!has(self.__namespace__) || has(self.claim)', message: 'namespace goes with claim' },
      {
        rule: '!has(self.restoredServer) || has(self.finalSnapshotOf) || (has(self.claim) && !has(self.time))',
        message: 'restoredServer goes with claim or finalSnapshotOf, and takes the place of time',
      },
    ],
  },
);

const movedFrom = z.object({
  name: objectName.describe('The claim that has the database, or had it when it was deleted.'),
  namespace: namespaceName
    .optional()
    .describe(
      "That claim's namespace; by default this one. A claim in another namespace must allow the move with the annotation `move-to`.",
    ),
});

const rollback = field(
  z.object({
    time: z.iso
      .datetime({ offset: true })
      .optional()
      .describe('The point in time to restore. Not available for redis.'),
    snapshot: z
      .string()
      .max(255)
      .regex(/^[-:a-zA-Z0-9.]+$/)
      .optional()
      .describe('A DatabaseSnapshot, or the AWS name of a snapshot.'),
    switch: z
      .boolean()
      .optional()
      .describe("Set to true to point the claim's Secret at the copy, and to false to point it back."),
  }),
  {
    rules: [
      { rule: 'has(self.time) != has(self.snapshot)', message: 'give either time or snapshot' },
      {
        rule: 'self == oldSelf || !(has(self.switch) && self.switch && has(oldSelf.switch) && oldSelf.switch)',
        message:
          'switch is still true from the earlier rollback, and would move the application to the new copy unchecked; leave switch out of this change, and set it again afterwards',
      },
    ],
  },
);

const spec = z.object({
  engine: field(z.enum(ENGINES), { immutable: true }).describe(
    'postgres and mysql run on RDS or Aurora, redis on ElastiCache.',
  ),
  storageGB: z
    .int()
    .min(1)
    .max(10_000)
    .describe(
      'The minimum storage; RDS gives at least 20. For redis it is the usable memory, which decides the node type.',
    ),
  environment: field(z.enum(ENVIRONMENTS), { immutable: true }).describe(
    'Chooses the built-in defaults. It also chooses the DatabaseClass, unless className is set.',
  ),
  deletionProtection: z
    .boolean()
    .default(false)
    .describe('While this is true, deleting the claim does not delete the database.'),
  size: z.enum(SIZES).optional().describe('The instance size, which the class maps to an instance class.'),
  version: version.optional().describe('The minimum engine version, in quotes, such as "17" or "17.2".'),
  className: field(objectName.optional(), { immutable: true }).describe(
    "The DatabaseClass to use; by default the one that has the environment's name.",
  ),
  databaseName: field(
    z
      .string()
      .max(63)
      .regex(/^[a-zA-Z][a-zA-Z0-9_]*$/)
      .optional(),
    { immutable: true },
  ).describe('The SQL database to create; by default `app`.'),
  applyImmediately: z
    .boolean()
    .optional()
    .describe('While true, changes that cause downtime start at once instead of in the maintenance window.'),
  adopt: adopt.optional().describe('Takes over an existing database that is tagged for this claim.'),
  restoreFrom: restoreFrom
    .optional()
    .describe('The backup or claim from which to restore a new database. It never overwrites an existing database.'),
  movedFrom: movedFrom.optional().describe("Takes over another claim's database, with its password and backups."),
  rollback: rollback
    .optional()
    .describe(
      'Restores a copy of the database from an earlier time, and leaves the live one running. The copy has the Secret `<name>-rollback-credentials`.',
    ),
  rotation: rotation
    .optional()
    .describe("Rotates the Secret's password on a schedule, which may be stricter than the class's but not laxer."),
  readReplicas: z
    .int()
    .min(0)
    .max(15)
    .optional()
    .describe('The number of read replicas. Whenever this is set, even to 0, the Secret has `reader-` keys.'),
  sharedWith,
  expiresAfter: interval
    .optional()
    .describe('Makes a branch expire this long after the claim was created, such as 3d.'),
  secret: secretOptions.optional().describe('Labels, annotations and extra keys for the Secret.'),
  tags: tags(20).describe("AWS tags for the database. If the class sets the same key, the class's value wins."),
  parameters: parameters.describe(
    'Engine parameters that the class allows, with values in quotes. A change to a SQL database needs a reboot, by default in the maintenance window.',
  ),
  extensions: extensions.describe(
    'PostgreSQL extensions to create, which the class must allow. Removing one from the list does not drop it.',
  ),
});

const time = z.iso.datetime().optional();

const status = z.object({
  phase: z.enum(['Provisioning', 'Ready', 'Failed', 'Deleting']).optional().describe('A summary of the conditions.'),
  connectionSecretRef: z
    .string()
    .optional()
    .describe('The name of the Secret with the connection details and credentials.'),
  secretLogin: z
    .enum(['application', 'master'])
    .optional()
    .describe('Whether the Secret has the application login or the master login.'),
  lastProvisionedAt: time.describe('When this claim got its present database.'),
  location: z
    .object({
      backend: z.string().optional(),
      region: z.string(),
      roleArn: z.string().optional(),
      identifier: z.string(),
    })
    .optional()
    .describe(
      'Where the database is, copied from its Vault record once it has become available. On a shared server, `region` names the server.',
    ),
  endpoint: z.string().optional().describe('The host and port.'),
  arn: z.string().optional().describe("The database's ARN."),
  awsStatus: z.string().optional().describe('The status that AWS reports, such as `available` or `stopped`.'),
  version: z.string().optional().describe('The engine version that is running.'),
  instanceClass: z.string().optional().describe('The instance class or node type that is running.'),
  storageGB: z.number().optional().describe('The actual storage or, for redis, usable memory.'),
  writer: z.string().optional().describe('The instance of an Aurora cluster that takes the writes.'),
  pausesWhenIdle: z
    .boolean()
    .optional()
    .describe('True for a cluster that scales to zero. Any connection wakes it, so Chandler does not check its login.'),
  readerEndpoint: z.string().optional().describe("The host and port in the Secret's `reader-` keys."),
  readReplicas: z
    .array(z.object({ identifier: z.string(), state: z.enum(['Creating', 'Serving', 'Broken']) }))
    .optional()
    .describe('Each read replica, or reader of an Aurora cluster, by the name of its instance in AWS.'),
  parameterGroup: z.string().optional().describe('The parameter group that is attached.'),
  rebootPending: z.boolean().optional().describe('True while the parameter group needs a reboot to take effect.'),
  backupRegions: z.array(z.string()).optional().describe('The other regions to which its backups are copied.'),
  pendingMaintenance: z
    .array(
      z.object({
        action: z.string(),
        description: z.string().optional(),
        dueAt: time.describe('When AWS will apply it automatically, if it has set a date.'),
      }),
    )
    .optional()
    .describe('Work that AWS wants to do on the database, such as patching its system.'),
  pendingChanges: z.array(z.string()).optional().describe('Changes that AWS has accepted but not yet made.'),
  pending: z
    .object({
      instanceClass: z.string().optional(),
      version: z.string().optional(),
      storageGB: z.number().optional(),
      multiAZ: z.boolean().optional(),
      backupRetentionDays: z.int().optional(),
      storageType: z.string().optional(),
      iops: z.int().optional(),
      throughputMiB: z.int().optional(),
      certificateAuthority: z.string().optional(),
    })
    .optional()
    .describe('The same changes, by setting.'),
  consentToken: z
    .string()
    .optional()
    .describe('The value to give the annotation `start-empty` or `restore`, to confirm that choice.'),
  appliedRestore: z
    .string()
    .optional()
    .describe(
      'The `restoreFrom` that has already been used. It is not used again unless you confirm that with the annotation `restore`.',
    ),
  secretRevision: z.string().optional().describe('Changes when the Secret gets a new credential or endpoint.'),
  operation: z.string().optional().describe('The jobs that workers have been asked to run for this claim.'),
  rotation: z
    .object({
      lastAt: time,
      nextAt: time,
      previousEndsAt: time,
      previousNeededBy,
      leakAnswered: z
        .string()
        .optional()
        .describe('The last value of the annotation `leaked` that Chandler has acted on.'),
    })
    .optional()
    .describe(
      'When the password was last rotated, when it will be next, and when the previous password stops working.',
    ),
  lastDrill: z
    .object({ at: time, passed: z.boolean(), seconds: z.number(), message: z.string() })
    .optional()
    .describe('The last restore drill, and how long its restore, login and check took.'),
  restorable: z
    .object({
      days: z
        .int()
        .optional()
        .describe(
          'How many days back a point-in-time restore can go. The latest restorable time is about five minutes ago.',
        ),
      notBefore: time.describe('When the backups of the present database begin.'),
      snapshots: z
        .array(z.string())
        .optional()
        .describe('The AWS names of the newest snapshots that Chandler has taken.'),
    })
    .optional()
    .describe('The backups that `rollback` and `restoreFrom` can restore.'),
  rollback: z
    .object({
      phase: z
        .enum(['Restoring', 'Ready', 'Serving', 'Ignored'])
        .describe(
          '`Serving` means that the Secret points to the copy. `Ignored` means that `spec.rollback` was set before this database existed, or that the database is on a shared server.',
        ),
      connectionSecretRef: z.string().optional().describe("The name of the Secret with the copy's credentials."),
    })
    .optional()
    .describe('The state of the copy that `spec.rollback` asks for.'),
  otherDatabases: z
    .array(z.object({ identifier: z.string(), deleteAt: time }))
    .optional()
    .describe(
      'Databases that a rollback has created or replaced, and replicas that are being removed. AWS bills them until they are deleted.',
    ),
  movedTo: z
    .object({ namespace: z.string(), name: z.string() })
    .optional()
    .describe('The claim to which the database has moved. Deleting this claim no longer affects the database.'),
  ...sharingStatus,
  wouldChange: z.array(z.string()).optional().describe('What adopting the observed database would change.'),
  syncedRevision: z
    .string()
    .optional()
    .describe('The generations of the claim and its class when the database last matched them.'),
});

export const DatabaseClaim = defineKind({
  group: DATABASE_GROUP,
  version: 'v1alpha1',
  kind: 'DatabaseClaim',
  plural: 'databaseclaims',
  shortNames: ['dbclaim'],
  categories: ['chandler'],
  description: 'A request for a database, and for a Secret with its connection details and credentials.',
  // Leaves room for the Secret's suffix, `-credentials`.
  name: z.string().max(241),
  spec: field(spec, {
    rules: [
      {
        rule: "self.engine != 'redis' || !has(self.size)",
        message: 'size does not apply to redis, where storageGB picks the node type',
      },
      { rule: "self.engine != 'redis' || !has(self.databaseName)", message: 'databaseName does not apply to redis' },
      { rule: "self.engine != 'redis' || !has(self.readReplicas)", message: 'readReplicas does not apply to redis' },
      { rule: "self.engine == 'postgres' || !has(self.extensions)", message: 'extensions apply only to postgres' },
      {
        rule: '!has(self.adopt) || !has(self.movedFrom) || !has(self.adopt.observeOnly) || !self.adopt.observeOnly',
        message: 'a claim that only observes has nothing to move',
      },
      {
        rule: "self.engine != 'redis' || !has(self.rollback) || !has(self.rollback.time)",
        message: 'redis has no point-in-time restore; roll back to a snapshot',
      },
      { rule: "self.engine != 'redis' || !has(self.sharedWith)", message: 'sharedWith does not apply to redis' },
      {
        rule: '!has(self.expiresAfter) || (has(self.restoreFrom) && has(self.restoreFrom.claim))',
        message: 'only a branch can expire; give restoreFrom.claim, or remove expiresAfter',
      },
      {
        rule: "!has(self.expiresAfter) || (self.environment != 'production' && !(has(self.deletionProtection) && self.deletionProtection))",
        message: 'a claim that is protected or for production cannot expire',
      },
      { rule: '!has(self.adopt) || !has(self.restoreFrom)', message: 'give adopt or restoreFrom, not both' },
      {
        rule: "self.engine != 'redis' || !has(self.restoreFrom) || !has(self.restoreFrom.claim)",
        message: 'redis has no point-in-time restore; restore from a snapshot',
      },
    ],
  }),
  status,
  columns: [
    { name: 'Engine', type: 'string', path: '.spec.engine' },
    { name: 'Phase', type: 'string', path: '.status.phase' },
    { name: 'Reason', type: 'string', path: '.status.conditions[?(@.type=="Synced")].reason' },
    { name: 'Jobs', type: 'string', path: '.status.conditions[?(@.type=="JobsHealthy")].reason' },
    { name: 'Secret', type: 'string', path: '.status.connectionSecretRef' },
    { name: 'Version', type: 'string', path: '.status.version', priority: 1 },
    { name: 'Endpoint', type: 'string', path: '.status.endpoint', priority: 1 },
  ],
});
export type DatabaseClaim = ObjectOf<typeof DatabaseClaim>;
