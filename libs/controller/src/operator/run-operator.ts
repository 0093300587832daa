import { connectionFromEnvironment } from '@chandler/kube';
import { createLogger, startTracing } from '@chandler/telemetry';
import type { Operator } from '../definition.ts';
import { OperatorSettings, readSettings } from './settings.ts';
import { startOperator, type Term } from './start-operator.ts';

/** Checks the operator's own settings at start-up, and returns how to make its services for each term. */
export type Setup<Services> = (env: NodeJS.ProcessEnv) => Promise<(term: Term) => Services>;

/** An operator's whole process: it reads the environment, runs until SIGTERM or SIGINT, and exits. */
export async function runOperator<Services>(
  operator: Operator<Services>,
  ...[setup]: unknown extends Services ? [] : [Setup<Services>]
): Promise<never> {
  const log = createLogger(operator.name, 'info');
  // Node's own report would print every property of the error, and clients keep credentials there.
  process.on('uncaughtException', (error) => {
    log.fatal({ error, stack: error.stack }, 'crashed');
    process.exit(1);
  });

  try {
    const settings = readSettings(OperatorSettings, process.env);
    log.level = settings.CHANDLER_LOG_LEVEL;
    await using resources = new AsyncDisposableStack();
    resources.use(await startTracing(operator.name, log));
    const services = (await setup?.(process.env)) ?? ((): Services => undefined as Services);
    const connection = await connectionFromEnvironment(process.env);
    const running = await startOperator(operator, { connection, settings, log, services });
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void running[Symbol.asyncDispose]());
    log.info({ server: connection.server }, 'started');
    await running.finished;
  } catch (error) {
    log.fatal({ error }, 'cannot run');
    process.exit(1);
  }
  log.info('stopped');
  process.exit(0);
}
