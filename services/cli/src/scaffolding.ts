import { relative } from 'node:path';
import type { Scaffolded } from '@chandler/scaffold';
import type { Command } from 'commander';
import { JSON_OPTION } from './command.ts';
import { paint, printable, printJson } from './terminal.ts';

export interface ScaffoldOptions {
  plural?: string;
  service?: string;
  json?: boolean;
}

export function withKind(command: Command): Command {
  return command
    .argument('<group>', 'the API group, such as notes.example.com')
    .argument('<version>', 'such as v1alpha1')
    .argument('<kind>', 'such as Note')
    .option('--plural <name>', 'by default the regular plural of the kind')
    .option(...JSON_OPTION);
}

export function report(result: Scaffolded, json = false): void {
  if (json) {
    printJson(result);
    return;
  }
  for (const file of result.files.toSorted()) console.log(paint('green', 'wrote'), file);
  const folder = relative('.', result.root);
  console.log(`\nNext${folder && `, in ${printable(folder)}`}:\n\n  ${result.next.join('\n  ')}`);
}
