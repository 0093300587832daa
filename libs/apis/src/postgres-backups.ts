import { field } from '@chandler/schema';
import * as z from 'zod';
import { objectName } from './website-container.ts';

/** A CronJob's name has at most 52 characters, and the cluster's gets -daily-backup added. */
export const clusterName = z
  .string()
  .max(39)
  .regex(/^[a-z]([-a-z0-9]*[a-z0-9])?$/);

export const volumeSize = z
  .string()
  .max(16)
  .regex(/^([1-9][0-9]{0,5}(\.[0-9]{1,3})?|0\.[1-9][0-9]{0,2})[MGT]i?$/);

const word = z
  .string()
  .max(63)
  .regex(/^[a-z0-9][-.a-z0-9]*$/);

const location = z.object({
  endpoint: z
    .string()
    .max(253)
    .regex(/^https:\/\/[a-z0-9][-.a-z0-9]*(:[0-9]{1,5})?$/)
    .describe('The S3 endpoint, such as https://s3.eu-west-1.amazonaws.com.'),
  region: word.describe("The bucket's region."),
  bucket: word.describe('A bucket that exists. The backups go under chandler/<namespace>/<name>.'),
  secretName: objectName.optional().describe('A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.'),
  roleArn: z
    .string()
    .max(600)
    .regex(/^arn:aws:iam::[0-9]{12}:role\/[-+=,.@_/A-Za-z0-9]+$/)
    .optional()
    .describe('Instead of keys, an IAM role that trusts the ServiceAccount <name>-backups.'),
  ca: z
    .string()
    .max(16_384)
    .optional()
    .describe('The CA certificate of the endpoint in PEM format, if it is not signed by a public CA.'),
});
const s3 = field(location, {
  rules: [{ rule: 'has(self.secretName) != has(self.roleArn)', message: 'give exactly one of secretName and roleArn' }],
});
export type S3Location = z.output<typeof s3>;

const schedule = z
  .string()
  .max(100)
  .regex(/^[-0-9*,/]+( [-0-9A-Za-z*,/]+){4}$/);

export const backups = z.object({
  schedule: schedule
    .optional()
    .describe(
      "A five-field cron expression for full backups, in UTC. By default once a day, at a time derived from the cluster's name.",
    ),
  differentialSchedule: schedule
    .optional()
    .describe('When to back up only the files changed since the last full backup.'),
  retention: z
    .int()
    .min(1)
    .max(365)
    .default(7)
    .describe('How many full backups are kept, with the WAL and the differential backups since the oldest.'),
  storage: volumeSize
    .optional()
    .describe(
      'The minimum size of the backup volume; by default twice spec.storage. It grows as needed to hold the retained backups.',
    ),
  s3: s3.optional().describe('Keeps the backups in a bucket instead of a volume.'),
});

export const restoreFrom = z.object({
  cluster: clusterName.describe(
    'The PostgresCluster in this namespace to restore from. It may have been deleted, and may have the same name as this one.',
  ),
  time: z.iso
    .datetime({ offset: true })
    .optional()
    .describe('The point in time to restore. By default, the end of the WAL archive.'),
  archive: word
    .optional()
    .describe(
      "The source's `status.archive`, if several clusters have had its name. By default, the archive with the newest backup before `time`.",
    ),
  allowIncomplete: z
    .boolean()
    .optional()
    .describe(
      "Allows the restore even if the source's last commits never reached the archive. Those commits are then missing.",
    ),
  s3: s3.optional().describe('Where its backups are, if it never ran in this Kubernetes cluster.'),
});
