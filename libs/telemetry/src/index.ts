export { createLogger, describeError, LOG_LEVELS, type Logger } from './logger.ts';
export { createMetrics, type Meter, type Metrics } from './metrics.ts';
