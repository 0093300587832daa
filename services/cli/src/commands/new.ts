import { addKind } from '@chandler/scaffold';
import type { AddCommand } from '../command.ts';
import { report, withKind, type ScaffoldOptions } from '../scaffolding.ts';

export const addNew: AddCommand = (program) => {
  withKind(program.command('new'))
    .summary('add a kind with its controller, example and test')
    .description(
      'Add a kind with its controller, example and test, to a project made by `init` or to a checkout of Chandler. ' +
        'In a checkout it also gets a service, with RBAC and a chart entry.',
    )
    .option('--service <name>', 'in a checkout, the service to make or add to; by default <kind>-operator')
    .addHelpText('after', '\nExample:\n  chandler new notes.example.com v1alpha1 Note')
    .action(async (group: string, version: string, kind: string, { json, ...names }: ScaffoldOptions) => {
      report(await addKind(process.cwd(), { group, version, kind, ...names }), json);
    });
};
