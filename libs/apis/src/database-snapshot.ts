import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';
import { DATABASE_GROUP, objectName } from './database-fields.ts';

export const DatabaseSnapshot = defineKind({
  group: DATABASE_GROUP,
  version: 'v1alpha1',
  kind: 'DatabaseSnapshot',
  plural: 'databasesnapshots',
  shortNames: ['dbsnapshot'],
  categories: ['chandler'],
  description: "One snapshot of a claim's database, taken when this object is first applied.",
  spec: z.object({
    claimName: field(objectName, { immutable: true }).describe('The DatabaseClaim, in the same namespace.'),
    deletionPolicy: z
      .enum(['Retain', 'Delete'])
      .default('Retain')
      .describe('What deleting this object does to the snapshot in AWS.'),
  }),
  status: z.object({
    phase: z
      .enum(['Pending', 'Creating', 'Ready', 'Failed', 'Deleting'])
      .optional()
      .describe('A summary of the conditions.'),
    snapshotName: z.string().optional().describe('Its name in AWS.'),
    takenAt: z.iso.datetime().optional().describe('The time at which the snapshot was taken.'),
  }),
  columns: [
    { name: 'Claim', type: 'string', path: '.spec.claimName' },
    { name: 'Phase', type: 'string', path: '.status.phase' },
    { name: 'Taken', type: 'date', path: '.status.takenAt' },
  ],
});
export type DatabaseSnapshot = ObjectOf<typeof DatabaseSnapshot>;
