import { Redis, type RedisOptions } from 'ioredis';

/** A job only points at an operation in a claim's Vault record, so Redis holds no secret and nothing irreplaceable. */
export interface JobData {
  namespace: string;
  name: string;
  operation: string;
  traceparent?: string;
}

/** Clusters and installations may share one Redis. The braces keep a queue in one slot of a Redis cluster. */
export function queueOf(installation: string, cluster: string): { name: string; prefix: string } {
  return { name: cluster, prefix: `{chandler-${installation}}` };
}

/** A worker starts no write to AWS more than this many call timeouts after reading the record that justified it. */
export const WORKER_TURN_TIMEOUTS = 2;

const RECONNECT_MS = 1000;

/** A connection whose commands fail at once while Redis is away. Errors show in those commands. */
export function impatientRedis(url: string): Redis {
  return connect(url, { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: 2000 });
}

/** A connection whose commands wait for Redis to come back. */
export function patientRedis(url: string): Redis {
  return connect(url, { maxRetriesPerRequest: null });
}

function connect(
  url: string,
  options: Pick<RedisOptions, 'enableOfflineQueue' | 'maxRetriesPerRequest' | 'commandTimeout'>,
): Redis {
  return new Redis(url, { ...options, retryStrategy: () => RECONNECT_MS }).on('error', () => undefined);
}
