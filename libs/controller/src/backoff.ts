import { setTimeout } from 'node:timers/promises';

export interface Backoff {
  minMs: number;
  maxMs: number;
}

/** The wait after so many failures in a row: it doubles, is jittered by a fifth, and stays within the bounds. */
export function backoffDelay({ minMs, maxMs }: Backoff, failures: number): number {
  const base = Math.min(minMs * 2 ** (failures - 1), maxMs / 1.2);
  return Math.max(minMs, base * (1 + Math.random() / 5));
}

/** The bounds that settings ask for win over a controller's own, even where they cross. */
export function overriddenBackoff(own: Backoff, { minMs, maxMs }: Partial<Backoff>): Backoff {
  return {
    minMs: minMs ?? Math.min(own.minMs, maxMs ?? Infinity),
    maxMs: maxMs ?? Math.max(own.maxMs, minMs ?? 0),
  };
}

/** Sleeps, but returns early when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}
