import type { AddCommand } from '../command.ts';

/** In the order of `--help`. */
export const COMMANDS: AddCommand[] = [
  // One a line.
];
