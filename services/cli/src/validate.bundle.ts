import { addValidate } from './commands/validate.ts';
import { runAmong } from './program.ts';

export const run = (argv: string[]): Promise<void> => runAmong([addValidate], argv);
