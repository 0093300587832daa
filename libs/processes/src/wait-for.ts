import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy. A probe that throws counts as "not yet". */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeoutMs = 90_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = performance.now() + timeoutMs;
  let cause: unknown;
  while (performance.now() < deadline) {
    signal?.throwIfAborted();
    try {
      const found = await probe();
      if (found) return found as NonNullable<Exclude<T, false>>;
      cause = undefined;
    } catch (error) {
      cause = error;
    }
    await sleep(40);
  }
  throw new Error(`gave up waiting for ${what} after ${timeoutMs / 1000} s`, { cause });
}
