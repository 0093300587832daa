import { once } from 'node:events';
import { currentTraceparent, describeError } from '@chandler/telemetry';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Config } from '../../config.ts';
import { catchUpDelay } from '../../core/jobs.ts';
import type { ClaimRef } from '../../model/names.ts';
import type { Job, Lock } from '../../model/record.ts';
import type { Situation } from '../../model/situation.ts';
import type { Refusal } from '../../model/verdict.ts';
import { endingsChannelOf, impatientRedis, queueOf, type JobData } from './redis.ts';

const FIRST_CONNECT_MS = 2000;

/** The operator's end of the queue. It never waits for Redis, so that provisioning and deletion go on without it. */
export class JobQueue {
  readonly redis: Redis | undefined;
  readonly #config: Config;
  readonly #firstAttempt: Promise<unknown>;
  #queue: Queue<JobData> | undefined;

  /** `wake` is called for a claim whose job a worker has ended. */
  constructor(config: Config, signal: AbortSignal, wake: (ref: ClaimRef) => void) {
    const redis = config.redis && impatientRedis(config.redis);
    this.redis = redis;
    this.#config = config;
    this.#firstAttempt = Promise.allSettled([
      redis && once(redis, 'ready', { signal: AbortSignal.timeout(FIRST_CONNECT_MS) }),
    ]);
    signal.addEventListener('abort', () => redis?.disconnect());
    if (redis) this.#listen(redis, signal, wake);
  }

  /**
   * Makes sure that the job is in the queue, and says why it is not getting on, if so. It is asked at every look, which
   * is how a wiped queue refills.
   */
  async submit(situation: Situation, job: Job & { lock: Lock }): Promise<Refusal | undefined> {
    const { id, installation, now } = situation;
    const holdup = (reason: Refusal['reason'], why: string): Refusal => ({
      reason,
      message: `${job.key} is waiting: ${why}`,
    });
    try {
      const queue = await this.#queueFor(installation.cluster);
      const queued = await queue.getJob(job.id);
      if (!queued) {
        const data = { namespace: id.namespace, name: id.name, operation: job.id, traceparent: currentTraceparent() };
        // Work on credentials goes to the front.
        const place = { delay: catchUpDelay(situation, job), lifo: job.lock === 'credentials' };
        await queue.add(job.task.kind, data, { jobId: job.id, removeOnComplete: true, removeOnFail: true, ...place });
        return undefined;
      }
      const { progress, processedOn, timestamp, opts } = queued;
      if (typeof progress === 'string' && progress) return holdup('JobFailed', progress);
      const unclaimed = !processedOn && now - timestamp - (opts.delay ?? 0) > this.#config.sweepIntervalMs;
      return unclaimed ? holdup('NoWorker', 'no database-worker has taken it up') : undefined;
    } catch (error) {
      return holdup('QueueUnavailable', describeError(error));
    }
  }

  async countWorkers(cluster: string): Promise<number> {
    return (await this.#queueFor(cluster)).getWorkersCount();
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

  /** A claim with a job is also looked at every few seconds, so a message that is lost or forbidden only delays it. */
  #listen(redis: Redis, signal: AbortSignal, wake: (ref: ClaimRef) => void): void {
    const ignore = (): void => undefined;
    const channel = endingsChannelOf(this.#config.installation);
    // The client's own subscribing after a reconnection would leave a refusal unhandled.
    const listener = redis.duplicate({ autoResubscribe: false }).on('error', ignore);
    listener.on('ready', () => void listener.subscribe(channel).catch(ignore));
    listener.on('message', (_, key) => {
      const [queue, namespace, name] = key.split('/');
      if (queue === this.#queue?.name && namespace && name) wake({ namespace, name });
    });
    signal.addEventListener('abort', () => {
      listener.disconnect();
    });
  }
}
