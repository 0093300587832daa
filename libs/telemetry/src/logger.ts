import { pino, type DestinationStream, type Logger } from 'pino';
import { describeError } from './describe-error.ts';
import { currentSpanContext } from './spans.ts';

export type { Logger };

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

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
      mixin() {
        const span = currentSpanContext();
        return span ? { trace_id: span.traceId, span_id: span.spanId } : {};
      },
      serializers: { error: describeError, err: describeError },
    },
    destination,
  );
}
