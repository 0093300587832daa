import { once } from 'node:events';
import {
  catchUpDelay,
  impatientRedis,
  queueOf,
  type ClaimRecord,
  type Config,
  type JobData,
  type Situation,
} from '@chandler/databases';
import { currentTraceparent, describeError } from '@chandler/telemetry';
import { Queue } from 'bullmq';

const FIRST_CONNECT_MS = 2000;

/** Why an operation is not getting on. */
export interface Holdup {
  reason: 'QueueUnavailable' | 'NoWorker' | 'JobFailed';
  message: string;
}

/** The operator's end of the queue. It never waits for Redis, so that provisioning and deletion go on without it. */
export class JobQueue {
  readonly redis: ReturnType<typeof impatientRedis> | undefined;
  readonly #config: Config;
  readonly #firstAttempt: Promise<unknown>;
  #queue: Queue<JobData> | undefined;

  constructor(config: Config, signal: AbortSignal) {
    const redis = config.redisUrl ? impatientRedis(config.redisUrl) : undefined;
    this.redis = redis;
    this.#config = config;
    this.#firstAttempt = Promise.allSettled([
      redis && once(redis, 'ready', { signal: AbortSignal.timeout(FIRST_CONNECT_MS) }),
    ]);
    signal.addEventListener('abort', () => redis?.disconnect());
  }

  /** Makes sure that the operation has a job. It is asked at every look, which is how a wiped queue refills. */
  async submit(situation: Situation, operation: NonNullable<ClaimRecord['operation']>): Promise<Holdup | undefined> {
    const { id, cluster, now } = situation;
    try {
      const queue = await this.#queueFor(cluster);
      const job = await queue.getJob(operation.id);
      if (!job) {
        const data = {
          namespace: id.namespace,
          name: id.name,
          operation: operation.id,
          traceparent: currentTraceparent(),
        };
        const options = { jobId: operation.id, removeOnComplete: true, removeOnFail: true };
        await queue.add(operation.task.kind, data, { ...options, delay: catchUpDelay(situation, operation) });
        return undefined;
      }
      if (typeof job.progress === 'string' && job.progress) return { reason: 'JobFailed', message: job.progress };
      const unclaimed = !job.processedOn && now - job.timestamp - (job.opts.delay ?? 0) > this.#config.sweepIntervalMs;
      return unclaimed ? { reason: 'NoWorker', message: 'no database-worker has taken it up' } : undefined;
    } catch (error) {
      return { reason: 'QueueUnavailable', message: describeError(error) };
    }
  }

  async #queueFor(cluster: string): Promise<Queue<JobData>> {
    if (!this.redis) throw new Error('REDIS_URL is not set');
    await this.#firstAttempt;
    if (this.redis.status !== 'ready') throw new Error('Redis cannot be reached');
    const { name, prefix } = queueOf(this.#config.installation, cluster);
    // Nothing in its start-up may touch Redis: a failure there would be permanent.
    const lazily = { skipWaitingForReady: true, skipVersionCheck: true, skipMetasUpdate: true };
    return (this.#queue ??= new Queue<JobData>(name, { connection: this.redis, prefix, ...lazily }).on(
      'error',
      () => undefined,
    ));
  }
}
