import { connectionFromEnvironment } from '@chandler/kube';

import type { Operator } from '../definition.ts';
import { runProcess } from './run-process.ts';
import { startOperator, type Term } from './start-operator.ts';

/** Checks the operator's own settings at start-up, and returns how to make its services for each term. */
export type Setup<Services> = (env: NodeJS.ProcessEnv) => Promise<(term: Term) => Services>;

/** An operator's whole process: it reads the environment, runs until SIGTERM or SIGINT, and exits. */
export function runOperator<Services>(
  operator: Operator<Services>,
  ...[setup]: unknown extends Services ? [] : [Setup<Services>]
): Promise<never> {
  return runProcess(operator.name, async (settings, log) => {
    const services = (await setup?.(process.env)) ?? ((): Services => undefined as Services);
    const connection = await connectionFromEnvironment(process.env);
    return startOperator(operator, { connection, settings, log, services });
  });
}
