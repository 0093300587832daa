import { COMMANDS } from './commands/index.ts';
import { runAmong } from './program.ts';

export const run = (argv: string[]): Promise<void> => runAmong(COMMANDS, argv);
