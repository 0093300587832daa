import { parse } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { EXIT, type AddCommand } from './command.ts';
import { printable, printJson } from './terminal.ts';

/** Runs a command line, given as `process.argv`, and sets `process.exitCode`. */
export async function runAmong(commands: AddCommand[], argv: string[]): Promise<void> {
  const name = parse(argv[1] ?? '').name === 'kubectl-chandler' ? 'kubectl chandler' : 'chandler';
  const program = new Command(name)
    .description('Check and preview changes to databases and websites, see how they stand, and write operators.')
    .version(manifest.version)
    // Otherwise `new --version v1` would print ours, and succeed.
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('afterAll', '\nExit codes: 0 all is well, 1 something was found, 2 wrong usage or a failure.')
    .exitOverride();
  for (const addCommand of commands) addCommand(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    process.exitCode = EXIT.failure;
    const message = error instanceof Error ? error.message : String(error);
    if (argv.includes('--json')) printJson({ error: message });
    // Commander has printed its own.
    if (!(error instanceof CommanderError)) console.error(`${name}: ${message.split('\n').map(printable).join('\n')}`);
  }
}
