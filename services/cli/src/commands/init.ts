import { initProject } from '@chandler/scaffold';
import type { AddCommand } from '../command.ts';
import { HOME } from '../home.ts';
import { report, withKind, type ScaffoldOptions } from '../scaffolding.ts';

export const addInit: AddCommand = (program) => {
  withKind(program.command('init').argument('<folder>', 'a new or empty folder'))
    .summary('start an operator project of your own')
    .description('Start an operator project of your own, with a first kind and a copy of this Chandler to build on.')
    .option('--service <name>', "the operator's name; by default <kind>-operator")
    .addHelpText('after', '\nExample:\n  chandler init notes notes.example.com v1alpha1 Note')
    .action(async (folder: string, group: string, version: string, kind: string, options: ScaffoldOptions) => {
      const { json, ...names } = options;
      report(await initProject(folder, { group, version, kind, ...names }, HOME), json);
    });
};
