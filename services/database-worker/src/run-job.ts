import { AsyncLocalStorage } from 'node:async_hooks';
import { AwsError, BudgetUnavailable, VaultError, WORKER_TURN_TIMEOUTS, type JobData } from '@chandler/databases';
import { annotateSpan, describeError, tracedFrom } from '@chandler/telemetry';
import { DelayedError, type Job } from 'bullmq';
import { drill } from './tasks/drill.ts';
import { retireLogin, rotateLogin } from './tasks/rotate-login.ts';
import { retireToken, rotateToken } from './tasks/rotate-token.ts';
import { snapshot } from './tasks/snapshot.ts';
import { Turn, TurnOver, type Parts, type Progress } from './turn.ts';

/** Past this, an operation that AWS never finishes gives up its lock. */
const LONGEST_MS = 24 * 3_600_000;

const turnEnds = new AsyncLocalStorage<number>();

/** The worker's lease check: no write to AWS starts long after the read that justified it, even if the process froze. */
export function assertTurnOpen(): void {
  if (Date.now() >= (turnEnds.getStore() ?? 0)) throw new TurnOver('the step took too long');
}

/** Takes steps until the operation ends or has to wait. A waiting job goes back to the queue, and frees its worker. */
export function runJob(job: Job<JobData>, token: string | undefined, parts: Parts): Promise<void> {
  const { namespace, name, operation, traceparent } = job.data;
  const log = parts.log.child({ kind: 'DatabaseClaim', namespace, name, operation });
  const attributes = { 'k8s.namespace.name': namespace, 'chandler.claim': name, 'chandler.operation': operation };

  async function proceed(): Promise<boolean> {
    let progress: Progress;
    let problem = '';
    try {
      do progress = await takeTurn(job, { ...parts, log });
      while (progress === 'again' && !parts.stopping.aborted);
    } catch (error) {
      // Vault could not be told, so the operator learns the cause from the job.
      problem = error instanceof VaultError && error.lostRace ? '' : describeError(error);
      if (problem) log.warn({ error }, 'the step will be tried again');
      progress = 'wait';
    }
    if (progress === 'done') return true;
    if (problem !== (job.progress || '')) await job.updateProgress(problem);
    return false;
  }

  return tracedFrom(traceparent, `job ${job.name}`, attributes, proceed).then(async (ended) => {
    if (ended) return;
    await job.moveToDelayed(Date.now() + parts.config.pollMs, token);
    throw new DelayedError();
  });
}

async function takeTurn(job: Job<JobData>, parts: Parts): Promise<Progress> {
  const { config, metrics, log } = parts;
  const turnMs = config.timeoutMs * WORKER_TURN_TIMEOUTS;
  const ends = Date.now() + turnMs;
  const turn = await Turn.begin(job.data, AbortSignal.timeout(turnMs), parts);
  if (!turn) {
    metrics.ended(job.name, 'stopped');
    return 'done';
  }

  try {
    const progress = await turnEnds.run(ends, () => stepOf(turn));
    if (progress === 'wait' && Date.now() - job.timestamp > LONGEST_MS)
      throw new Error('AWS has not finished in a day');
    if (progress === 'done') {
      log.info({ task: turn.operation.key }, 'done');
      metrics.ended(job.name, 'done');
    }
    return progress;
  } catch (error) {
    if (error instanceof TurnOver || (error instanceof AwsError && error.fault === 'busy')) return 'wait';
    if (error instanceof VaultError || error instanceof BudgetUnavailable || error === turn.signal.reason) throw error;
    const message = describeError(error);
    await turn.fail(message);
    log.warn({ task: turn.operation.key, error }, 'failed');
    annotateSpan({}, message);
    metrics.ended(job.name, 'failed');
    return 'done';
  }
}

function stepOf(turn: Turn): Promise<Progress> {
  const { task } = turn.operation;
  const redis = turn.record.engine === 'redis';
  switch (task.kind) {
    case 'rotate':
      return (redis ? rotateToken : rotateLogin)(turn, task.request);
    case 'retire':
      return (redis ? retireToken : retireLogin)(turn);
    case 'snapshot':
      return snapshot(turn, task);
    case 'drill':
      return drill(turn, task);
  }
}
