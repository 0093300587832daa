import type { AddCommand } from '../command.ts';
import { addPlan } from './plan.ts';
import { addStatus } from './status.ts';
import { addValidate } from './validate.ts';

/** In the order of `--help`. */
export const COMMANDS: AddCommand[] = [
  // One a line.
  addValidate,
  addPlan,
  addStatus,
];
