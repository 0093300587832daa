export { describeError } from './describe-error.ts';
export { createLogger, LOG_LEVELS, type Logger } from './logger.ts';
export { createMetrics, observeGauge, type Meter, type Metrics, type Reading } from './metrics.ts';
export { annotateSpan, currentTraceparent, traced, tracedFrom, type Attributes } from './spans.ts';
export { startTracing } from './tracing.ts';
