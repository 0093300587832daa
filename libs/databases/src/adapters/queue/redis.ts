import { Redis, type RedisOptions } from 'ioredis';

/** A job only points at its lock in a claim's Vault record, so Redis holds no secret and nothing irreplaceable. */
export interface JobData {
  namespace: string;
  name: string;
  /** The job's id in that record. */
  operation: string;
  traceparent?: string;
}

/** Clusters and installations may share one Redis. The braces keep a queue in one slot of a Redis cluster. */
export function queueOf(installation: string, cluster: string): { name: string; prefix: string } {
  return { name: cluster, prefix: `{chandler-${installation}}` };
}

/** Where a worker names each claim whose job it has ended, as `queue/namespace/name`. It is only a hint, and may be lost. */
export function endingsChannelOf(installation: string): string {
  return `chandler-${installation}:ended`;
}

export interface RedisAddress {
  url: string;
  /** An authority to trust, as PEM. */
  ca?: string;
}

const RECONNECT_MS = 1000;

/** A connection whose commands fail at once while Redis is away. Errors show in those commands. */
export function impatientRedis(address: RedisAddress): Redis {
  return connect(address, { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: 2000 });
}

/** A connection whose commands wait for Redis to come back. */
export function patientRedis(address: RedisAddress): Redis {
  return connect(address, { maxRetriesPerRequest: null });
}

function connect(
  { url, ca }: RedisAddress,
  options: Pick<RedisOptions, 'enableOfflineQueue' | 'maxRetriesPerRequest' | 'commandTimeout'>,
): Redis {
  // After a failover, the connection is to a replica. Connecting again finds the new primary.
  const reconnectOnError = ({ message }: Error): boolean => message.includes('READONLY');
  const tls = ca && url.startsWith('rediss:') ? { tls: { ca } } : {};
  return new Redis(url, { ...options, ...tls, reconnectOnError, retryStrategy: () => RECONNECT_MS }).on(
    'error',
    () => undefined,
  );
}
