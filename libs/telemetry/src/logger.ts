import { pino, type DestinationStream, type Logger } from 'pino';

export type { Logger };

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

/** An error's message followed by its causes', and none of its other properties: clients keep credentials there. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : 'unknown error';
  // A connection refused on several addresses has no message of its own.
  const own = error instanceof AggregateError ? error.errors.map(describeError).join('; ') : error.message;
  return error.cause === undefined ? own : `${own}: ${describeError(error.cause)}`;
}

/** One JSON object a line. Log an error under the key `error`. */
export function createLogger(
  service: string,
  level: (typeof LOG_LEVELS)[number],
  // Unbuffered, or the last lines before a kill would be lost.
  destination: DestinationStream = pino.destination({ sync: true }),
): Logger {
  return pino(
    {
      level,
      base: { service },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describeError, err: describeError },
    },
    destination,
  );
}
