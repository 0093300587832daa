import type { ObjectOf } from '@chandler/kube';
import { defineKind, field } from '@chandler/schema';
import * as z from 'zod';

export const SimplePod = defineKind({
  group: 'medium.callepuzzle.com',
  version: 'v1alpha1',
  kind: 'SimplePod',
  plural: 'simplepods',
  categories: ['chandler'],
  description: 'A command, run in a busybox Pod until it succeeds.',
  // The name becomes a label's value.
  name: z.string().max(63),
  spec: z.object({
    command: field(z.string().max(4096), {
      rules: [{ rule: "self.trim() != ''", message: 'must not be blank; give a command such as ls' }],
    }).describe('The program and its arguments, split at white space. There is no shell, and no quoting.'),
  }),
  status: z.object({
    phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed']).optional().describe('The state of the command.'),
    command: z
      .string()
      .optional()
      .describe('The command that `phase` refers to, with its words separated by single spaces.'),
    exitCode: z.int().optional().describe('The exit code of its latest finished run.'),
  }),
  columns: [
    { name: 'Command', type: 'string', path: '.spec.command' },
    { name: 'Phase', type: 'string', path: '.status.phase' },
    { name: 'Exit', type: 'integer', path: '.status.exitCode' },
  ],
});
export type SimplePod = ObjectOf<typeof SimplePod>;
