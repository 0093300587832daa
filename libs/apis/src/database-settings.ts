import { field } from '@chandler/schema';
import * as z from 'zod';
import { awsRegion, DATABASE_GROUP, roleArn } from './database-fields.ts';

/** AWS allows 50, and Chandler needs some for ownership. */
export function tags(most: number): z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>> {
  return field(z.record(z.string().min(1).max(128), z.string().max(256)).optional(), {
    rules: [
      { rule: `size(self) <= ${most}`, message: `at most ${most} tags, to leave room for the ownership tags` },
      {
        rule: `self.all(key, !key.startsWith('${DATABASE_GROUP}/'))`,
        message: `keys that start with ${DATABASE_GROUP}/ are the operator's own`,
      },
    ],
  });
}

const storage = field(
  z.object({
    type: z.enum(['gp3', 'io2']).describe('The storage type. An io2 disk has at least 100 GB.'),
    iops: z
      .int()
      .min(1000)
      .max(256_000)
      .optional()
      .describe('Provisioned IOPS. With gp3, it applies only to disks of 400 GB or more.'),
    throughputMiB: z
      .int()
      .min(500)
      .max(4000)
      .optional()
      .describe('Provisioned throughput in MiB per second, for gp3 disks of 400 GB or more.'),
  }),
  {
    rules: [
      {
        rule: "self.type != 'io2' || (has(self.iops) && !has(self.throughputMiB))",
        message: 'io2 takes iops, and no throughputMiB',
      },
      {
        rule: "self.type != 'gp3' || !has(self.iops) || (self.iops >= 12000 && self.iops <= 64000)",
        message: 'gp3 takes iops of 12000 to 64000',
      },
      {
        rule: '!has(self.throughputMiB) || self.throughputMiB * 4 <= (has(self.iops) ? self.iops : 12000)',
        message: 'throughputMiB may be at most a quarter of iops, which is 12000 by default',
      },
    ],
  },
);

const performanceInsights = field(
  z.object({
    retentionDays: z
      .int()
      .min(0)
      .max(731)
      .describe(
        'How many days to keep the data: 7, which is free, a multiple of 31, or 731. 0 turns Performance Insights off.',
      ),
  }),
  {
    rules: [
      {
        rule: 'self.retentionDays in [7, 731] || self.retentionDays % 31 == 0',
        message: 'retentionDays must be 0, 7, a multiple of 31, or 731',
      },
    ],
  },
);

const enhancedMonitoring = field(
  z.object({
    intervalSeconds: z
      .int()
      .min(0)
      .max(60)
      .describe('The seconds between readings: 1, 5, 10, 15, 30 or 60. 0 turns Enhanced Monitoring off.'),
    roleArn: roleArn.optional().describe('The role with which RDS writes the metrics.'),
  }),
  {
    rules: [
      {
        rule: 'self.intervalSeconds in [0, 1, 5, 10, 15, 30, 60]',
        message: 'intervalSeconds must be 0, 1, 5, 10, 15, 30 or 60',
      },
      { rule: 'self.intervalSeconds == 0 || has(self.roleArn)', message: 'enhanced monitoring needs roleArn' },
    ],
  },
);

/** The fields of a class that set up its instances. One that is left out stays as AWS, or a person, has it. */
export const instanceSettings = {
  storage: storage.optional().describe('The disk of an RDS instance; by default gp3 at its baseline.'),
  performanceInsights: performanceInsights.optional().describe('Performance Insights, for RDS instances that have it.'),
  enhancedMonitoring: enhancedMonitoring
    .optional()
    .describe("Enhanced Monitoring, which sends an RDS instance's operating system metrics to CloudWatch Logs."),
  autoMinorVersionUpgrade: z
    .boolean()
    .optional()
    .describe('Whether AWS upgrades to a newer minor version in the maintenance window, as it does by default.'),
  extendedSupport: z
    .boolean()
    .optional()
    .describe('Whether RDS may keep a major version running past its standard support, which it bills.'),
  certificateAuthority: z
    .enum(['rds-ca-rsa2048-g1', 'rds-ca-rsa4096-g1', 'rds-ca-ecc384-g1'])
    .optional()
    .describe(
      "The certificate authority that signs an RDS instance's certificate. Changing it restarts the instance. Every Secret's `ca.crt` includes all three.",
    ),
};

export function logExports<const Logs extends [string, ...string[]]>(
  logs: Logs,
): z.ZodOptional<z.ZodArray<z.ZodType<Logs[number]>>> {
  return field(z.array(z.enum(logs)).max(logs.length).optional(), { listType: 'set' }).describe(
    'The logs to send to CloudWatch Logs.',
  );
}

export const backupReplication = z
  .object({
    region: awsRegion.describe('The second region.'),
    kmsKey: z.string().min(1).max(2048).describe('A KMS key in that region.'),
    roleArn: roleArn.optional().describe("The IAM role to assume there, in the same account; by default the class's."),
    retentionDays: z
      .int()
      .min(1)
      .max(35)
      .optional()
      .describe('How many days the copies are kept; by default as long as in the first region.'),
  })
  .optional()
  .describe("Copies an RDS instance's automated backups to a second region, where a claim can restore them.");
