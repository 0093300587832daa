import { AsyncLocalStorage } from 'node:async_hooks';
import { DatabaseClaim } from '@chandler/apis';
import {
  lostRace,
  Outdated,
  takeJobStep,
  type Config,
  type Installation,
  type JobData,
  type JobOutcome,
  type RealPorts,
} from '@chandler/databases';
import type { KubeClient } from '@chandler/kube';
import { annotateSpan, describeError, tracedFrom, type Logger } from '@chandler/telemetry';
import { DelayedError, type Job } from 'bullmq';
import type { JobMetrics } from './job-metrics.ts';

/** Past this, a job that AWS never finishes gives up its lock. */
const LONGEST_MS = 24 * 3_600_000;
/** No write starts more than this many call timeouts after the read of the record that justified it. */
const TIMEOUTS_PER_STEP = 2;

export interface Parts {
  config: Config;
  installation: Installation;
  ports: RealPorts;
  kube: KubeClient;
  metrics: JobMetrics;
  log: Logger;
  stopping: AbortSignal;
  /** Tells the operator that the job has ended, so that it need not wait for its next look. */
  announce: (job: JobData) => void;
}

const stepEnds = new AsyncLocalStorage<number>();

/** The worker's lease check: no write starts long after the read that justified it, even if the process froze. */
export function assertStepOpen(): void {
  if (Date.now() >= (stepEnds.getStore() ?? 0)) throw new Outdated('the step took too long');
}

/** Takes steps until the job ends or has to wait. A waiting job goes back to the queue, and frees its worker. */
export async function runJob(job: Job<JobData>, token: string | undefined, parts: Parts): Promise<void> {
  const { namespace, name, operation, traceparent } = job.data;
  const log = parts.log.child({ kind: 'DatabaseClaim', namespace, name, operation });
  const attributes = { 'k8s.namespace.name': namespace, 'chandler.claim': name, 'chandler.operation': operation };
  if (await tracedFrom(traceparent, `job ${job.name}`, attributes, () => proceed(job, { ...parts, log }))) return;
  await job.moveToDelayed(Date.now() + parts.config.pollMs, token);
  throw new DelayedError();
}

/** True once the job has ended. */
async function proceed(job: Job<JobData>, parts: Parts): Promise<boolean> {
  const { log, metrics, stopping } = parts;
  let problem = '';
  try {
    let outcome: JobOutcome;
    do outcome = await takeStep(job, parts);
    while (outcome.progress === 'again' && !stopping.aborted);

    if (outcome.progress === 'failed') {
      log.warn({ task: outcome.key, error: outcome.error }, 'failed');
      annotateSpan({}, describeError(outcome.error));
    }
    if (outcome.progress === 'done') log.info({ task: outcome.key }, 'done');
    // Not one that was stopped: the operator might queue it again, and the two would spin.
    if (outcome.progress === 'done' || outcome.progress === 'failed') parts.announce(job.data);
    if (outcome.progress !== 'wait' && outcome.progress !== 'again') {
      metrics.ended(job.name, outcome);
      return true;
    }
  } catch (error) {
    // Vault could not be told, so the operator learns the cause from the job.
    problem = lostRace(error) ? '' : describeError(error);
    if (problem) log.warn({ error }, 'the step will be tried again');
  }
  if (problem !== (job.progress || '')) await job.updateProgress(problem);
  return false;
}

async function takeStep(job: Job<JobData>, { config, installation, ports, kube }: Parts): Promise<JobOutcome> {
  const { namespace, name, operation } = job.data;
  const stepMs = config.timeoutMs * TIMEOUTS_PER_STEP;
  const [ends, signal] = [Date.now() + stepMs, AbortSignal.timeout(stepMs)];
  const claim = await kube.get(DatabaseClaim, { namespace, name }, { signal });
  if (!claim) return { progress: 'stopped' };

  // The operator has put all that a job needs of the class into the record.
  const objects = {
    claim,
    databaseClass: undefined,
    snapshotRequests: [],
    successors: [],
    held: undefined,
    loginSuspect: false,
  };
  const overdue = Date.now() - job.timestamp > LONGEST_MS;
  return stepEnds.run(ends, () => takeJobStep(operation, { installation, ports, objects, signal }, { overdue }));
}
