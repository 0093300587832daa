import type { Meter } from '@chandler/telemetry';

const DRILL_BUCKETS = [10, 60, 300, 600, 900, 1200, 1800, 2700, 3600, 7200, 14_400];

export interface JobMetrics {
  ended(kind: string, result: 'done' | 'failed' | 'stopped'): void;
  drilled(engine: string, outcome: { passed: boolean; seconds: number }): void;
}

export function jobMetrics(meter: Meter): JobMetrics {
  const jobs = meter.createCounter('chandler_database_jobs_total', { description: 'Jobs that have ended' });
  const drills = meter.createHistogram('chandler_database_drill_seconds', {
    description: "Time from a drill's start until its check was over",
    advice: { explicitBucketBoundaries: DRILL_BUCKETS },
  });
  return {
    ended(kind, result) {
      jobs.add(1, { kind, result });
    },
    drilled(engine, { passed, seconds }) {
      drills.record(seconds, { engine, result: passed ? 'passed' : 'failed' });
    },
  };
}
