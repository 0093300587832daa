import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import { aurora } from './database-aurora.ts';
import {
  awsRegion,
  DATABASE_GROUP,
  roleArn,
  ENVIRONMENTS,
  extensions,
  interval,
  parameterName,
  parameters,
  rotation,
  SIZES,
  version,
} from './database-fields.ts';
import { backupReplication, instanceSettings, logExports, tags } from './database-settings.ts';
import { sharedServer } from './database-sharing.ts';
import { checked } from './installation-checks.ts';

const awsName = z.string().min(1).max(255);
const time = '([01][0-9]|2[0-3]):[0-5][0-9]';
const weekTime = `(mon|tue|wed|thu|fri|sat|sun):${time}`;

const instanceClass = z
  .string()
  .regex(/^db\.[a-z0-9.-]+$/)
  .optional();

const engineFields = {
  versions: z
    .array(version)
    .min(1)
    .max(32)
    .optional()
    .describe('The versions allowed; "17" allows every 17.x. The first is the default for new databases.'),
  parameters: parameters.describe('Engine parameters, with values in quotes. Chandler makes the parameter group.'),
  allowedParameters: field(z.array(parameterName).max(128).optional(), { listType: 'set' }).describe(
    "The parameters that a claim may set, overriding the class's values; by default common ones for logging and timeouts.",
  ),
  parameterGroup: awsName.optional().describe("A parameter group of your own, in place of Chandler's."),
  parameterGroups: z
    .record(z.string(), awsName)
    .optional()
    .describe('Your own parameter group for each major version, such as "17". It overrides parameterGroup.'),
};

const oneSourceOfParameters = {
  rule: '!has(self.parameters) || (!has(self.parameterGroup) && !has(self.parameterGroups))',
  message: 'give parameters or a parameter group of your own, not both',
};

const postgres = field(
  z.object({ ...engineFields, logExports: logExports(['postgresql', 'upgrade', 'iam-db-auth-error']) }).optional(),
  { rules: [oneSourceOfParameters] },
);

const mysql = field(
  z
    .object({ ...engineFields, logExports: logExports(['error', 'general', 'slowquery', 'iam-db-auth-error']) })
    .optional(),
  { rules: [oneSourceOfParameters] },
);

const valkey = z
  .boolean()
  .optional()
  .describe('Runs Valkey, whose versions begin at 7.2. Existing groups are upgraded to it, and there is no way back.');

const redis = field(z.object({ ...engineFields, valkey }).optional(), {
  rules: [
    oneSourceOfParameters,
    {
      rule: "!has(self.valkey) || !self.valkey || !has(self.versions) || !self.versions[0].matches('^([0-6]|7[.][01])([.]|$)')",
      message: 'with valkey, the first of versions must be 7.2 or later',
    },
  ],
});

const snapshotSchedule = z.object({
  name: z
    .string()
    .max(40)
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/)
    .describe(
      "The schedule's name. If you rename it, the snapshots taken under the old name are no longer deleted automatically.",
    ),
  cron: z.string().min(1).max(100).describe('A cron expression in UTC, such as "0 3 * * *".'),
  keep: z.int().min(1).max(100).describe("How many of this schedule's snapshots each database keeps."),
});

const check = z.string().min(1).max(4000).optional();

// No field has a CRD default: it would look like a choice, and beat the environment's built-in default.
const spec = z.object({
  region: awsRegion.optional().describe("The AWS region of new databases; by default the operator's own."),
  roleArn: roleArn
    .optional()
    .describe("An IAM role to assume, for databases in another account; by default the operator's own credentials."),
  server: sharedServer,
  subnetGroup: awsName.optional().describe('The subnet group of new databases, for RDS and ElastiCache alike.'),
  securityGroups: field(z.array(awsName).min(1).max(16).optional(), { listType: 'set' }).describe(
    'The ids of VPC security groups.',
  ),
  kmsKey: z.string().min(1).max(2048).optional().describe("The KMS key of new databases; by default AWS's own."),
  instanceClasses: z
    .object({ small: instanceClass, medium: instanceClass, large: instanceClass })
    .optional()
    .describe('The RDS instance class for each size.'),
  aurora: aurora
    .optional()
    .describe('Creates new postgres and mysql databases as Aurora clusters. Existing databases are not converted.'),
  defaultSize: z.enum(SIZES).optional().describe('The size of a claim that does not set one.'),
  engines: z.object({ postgres, mysql, redis }).optional().describe('Settings for each engine.'),
  multiAZ: z
    .boolean()
    .optional()
    .describe('Whether each database has a standby in another Availability Zone, with automatic failover.'),
  backups: z
    .object({
      retentionDays: z.int().min(1).max(35).optional().describe('How long automated backups are kept.'),
      window: z
        .string()
        .regex(new RegExp(`^${time}-${time}$`))
        .optional()
        .describe('The daily backup window, in UTC, such as 02:00-03:00.'),
      replication: backupReplication,
    })
    .optional()
    .describe('Automated backups. They cannot be switched off.'),
  maintenanceWindow: z
    .string()
    .regex(new RegExp(`^${weekTime}-${weekTime}$`))
    .optional()
    .describe('When changes that cause downtime are made, in UTC, such as sun:04:00-sun:05:00.'),
  storageAutoscaling: z
    .object({
      maxGB: z.int().min(22).max(65_536).describe('The maximum size to which RDS may grow a disk automatically.'),
    })
    .optional()
    .describe('Lets RDS grow a disk that is filling up.'),
  ...instanceSettings,
  tags: tags(40).describe('AWS tags for every database.'),
  rotation: rotation
    .optional()
    .describe('Rotates the credentials of every database on a schedule, except those of adopted databases.'),
  secretLogin: z
    .enum(['application', 'master'])
    .optional()
    .describe(
      "The login in a new SQL database's Secret. `application`, the default, owns its database and nothing else. `master` needs no network path from the operator to the database.",
    ),
  allowedExtensions: extensions.describe(
    'The PostgreSQL extensions that claims may ask for; by default common ones that reach nothing outside the database.',
  ),
  snapshotSchedules: field(z.array(snapshotSchedule).max(8).optional(), {
    listType: 'map',
    listKeys: ['name'],
  }).describe('Snapshots besides the automated backups. They count against the AWS quota of manual snapshots.'),
  vitalSigns: z
    .boolean()
    .optional()
    .describe(
      'Exports free storage, CPU, connections and more from CloudWatch, for about $0.44 a month for each instance or node. By default on for production.',
    ),
  finalSnapshots: z
    .object({ keep: z.int().min(1).describe('How many final snapshots to keep for each claim name.') })
    .optional()
    .describe(
      'Limits final snapshots; by default all are kept. One that has not been restored is kept for at least 30 days.',
    ),
  restoreDrills: z
    .object({
      every: interval.describe('How often, such as 7d.'),
      checks: z
        .object({ postgres: check, mysql: check })
        .optional()
        .describe(
          'A SQL query for each engine, whose first value must be true or non-zero in the restored copy. By default, the copy must have tables if the original does.',
        ),
    })
    .optional()
    .describe('Tests backups by restoring the latest one to a temporary database, which AWS bills, and checking it.'),
  deletionPolicy: z
    .enum(['Delete', 'Retain'])
    .optional()
    .describe('What deleting a claim does to its database. Delete, the default, takes a final snapshot.'),
  deletionDelay: z
    .string()
    .regex(/^(0|[1-9][0-9]{0,5})[smhd]$/)
    .optional()
    .describe(
      'How long a database keeps running, and is billed, after its claim is deleted; by default 7d for production and on a shared server, otherwise 0s.',
    ),
  environment: z
    .enum(ENVIRONMENTS)
    .optional()
    .describe(
      'The environment that claims of this class must have. By default, a class named staging or production requires that one, and other classes allow either.',
    ),
  requireDeletionProtection: z
    .boolean()
    .optional()
    .describe('Requires claims to set deletionProtection. If a claim is deleted anyway, its database is kept.'),
  maxSize: z.enum(SIZES).optional().describe('The largest size that a claim may ask for.'),
  maxReadReplicas: z.int().min(0).max(15).optional().describe('The maximum readReplicas of one claim.'),
  maxStorageGB: z.int().min(1).optional().describe('The maximum storageGB of one claim.'),
  namespaces: field(
    z
      .array(
        z
          .string()
          .min(1)
          .max(63)
          .regex(/^[-a-z0-9]*\*?$/),
      )
      .max(1000)
      .optional(),
    { listType: 'set' },
  ).describe('The namespaces that may use the class, each a name or a prefix such as team-*; by default all.'),
  quota: z
    .object({
      claims: z.int().min(0).optional().describe('The maximum number of databases.'),
      storageGB: z
        .int()
        .min(0)
        .optional()
        .describe('The maximum total storageGB. Each read replica counts as much as its source.'),
      parameterGroups: z
        .int()
        .min(0)
        .optional()
        .describe(
          "The maximum number of different sets of `parameters` among the namespace's claims, across all classes in the same account and region; by default 10.",
        ),
      snapshots: z
        .int()
        .min(0)
        .optional()
        .describe(
          'The maximum number of DatabaseSnapshots, across all classes. A snapshot that was retained when its object was deleted still counts.',
        ),
    })
    .optional()
    .describe(
      "Limits on each namespace's use of this class. Databases that are retained or waiting for deletion count too.",
    ),
});

export const DatabaseClass = defineKind({
  group: DATABASE_GROUP,
  version: 'v1alpha1',
  kind: 'DatabaseClass',
  plural: 'databaseclasses',
  scope: 'Cluster',
  shortNames: ['dbclass'],
  description:
    "The platform team's policy for a group of databases: where they live, how they are set up, who gets them.",
  spec,
  status: z.object({
    defaultRegion: z.string().optional().describe("The operator's own region, which a class without one uses."),
    checked,
    waitingDeletions: z
      .array(
        z.object({
          namespace: z.string(),
          name: z.string(),
          deleteAt: z.iso.datetime(),
          problem: z.string().optional().describe('Why the database has not been deleted although its time has come.'),
        }),
      )
      .optional()
      .describe(
        'Deleted claims of this class whose databases are still running. Only the 500 that are due first are listed.',
      ),
  }),
  columns: [
    { name: 'Region', type: 'string', path: '.spec.region' },
    { name: 'Deletion', type: 'string', path: '.spec.deletionPolicy' },
  ],
});
export type DatabaseClass = ObjectOf<typeof DatabaseClass>;
