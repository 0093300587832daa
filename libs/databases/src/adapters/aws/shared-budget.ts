import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { BudgetUnavailable } from '../../model/errors.ts';
import type { Budget } from './budget.ts';

/** Takes a token, on credit if need be, and returns the milliseconds until it is good. Redis's clock is the only one. */
const TAKE = `
  local burst, rate = tonumber(ARGV[1]), tonumber(ARGV[2])
  local clock = redis.call('TIME')
  local now = clock[1] + clock[2] / 1e6
  local held = redis.call('HMGET', KEYS[1], 'tokens', 'at')
  local tokens = math.min(burst, (held[1] or burst) + math.max(0, now - (held[2] or now)) * rate) - 1
  redis.call('HSET', KEYS[1], 'tokens', tokens, 'at', string.format('%.6f', now))
  return math.max(0, math.ceil(-tokens / rate * 1000))`;

/** Whatever Redis holds, it cannot stop us for longer than this a call. Our own budget still applies. */
const LONGEST_WAIT_MS = 30_000;
/** Once the shared bucket has been found empty, the workers are taken to need all of it for so long. */
const CONTENDED_MS = 10_000;

export interface Sharing {
  redis: Redis;
  installation: string;
  /** Whether to go on without Redis, within the process's own budget. Only the operator may: it is then alone. */
  optional: boolean;
}

/** Draws on a second bucket, in Redis, so that the operator and all workers together stay within one budget. */
export function sharedBudget(own: Budget, key: string, sharing: Sharing): Pick<Budget, 'take' | 'throttled'> {
  const { redis, installation, optional } = sharing;
  return {
    throttled: own.throttled.bind(own),
    async take(signal, call) {
      await own.take(signal, call);
      const waitMs = await redis
        .eval(TAKE, 1, `chandler-${installation}:budget:${key}`, own.burst, own.perSecond)
        .catch((cause: unknown) => (optional ? 0 : Promise.reject(new BudgetUnavailable('Redis', { cause }))));
      if (!waitMs) return;
      own.spareNothingFor(CONTENDED_MS);
      await sleep(Math.min(Number(waitMs) || 0, LONGEST_WAIT_MS), undefined, { signal });
    },
  };
}
