/** RDS's bucket for a whole account and region. ElastiCache publishes none, so it gets the same. */
const AWS_BURST = 300;
const AWS_PER_SECOND = 12;
/** Calls arrive less evenly than they leave, so a second's worth of the account's bucket is never counted on. */
const LARGEST_BURST = AWS_BURST - AWS_PER_SECOND;
const SLOWEST = 1 / 16;
/** How much of the full pace comes back each second after a throttle. */
const RECOVERY_PER_SECOND = 1 / 30;
/** Calls that we could do without take at most this part of the rate, so the bucket still fills beside them. */
const SPARE_PART = 1 / 2;
/** There are none for so long after a write or a call that had to wait, since more may follow, and after a throttle. */
const QUIET_MS = { write: 500, wait: 1500, throttle: 300_000 };

/**
 * A token bucket holding our share of an account's calls. Callers are served in turn, but reads first: every claim waits
 * on the pages of one listing, which would otherwise each queue behind a burst of writes.
 */
export class Budget {
  readonly burst: number;
  readonly perSecond: number;
  readonly #waiting = { read: new Set<() => void>(), write: new Set<() => void>() };
  #tokens: number;
  #pace = 1;
  #updatedAt = performance.now();
  #throttledAt = -Infinity;
  #spareFrom = -Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(share: number) {
    this.burst = this.#tokens = Math.max(1, Math.min(AWS_BURST * share, LARGEST_BURST));
    this.perSecond = AWS_PER_SECOND * share;
  }

  /** Resolves when one call may be made. */
  async take(signal: AbortSignal, call: 'read' | 'write' = 'write'): Promise<void> {
    signal.throwIfAborted();
    const line = this.#waiting[call];
    const { promise, resolve, reject } = Promise.withResolvers<undefined>();
    const grant = (): void => {
      line.delete(grant);
      if (call === 'write') this.spareNothingFor(QUIET_MS.write);
      resolve(undefined);
    };
    const leave = (): void => {
      line.delete(grant);
      reject(signal.reason);
    };
    signal.addEventListener('abort', leave);
    line.add(grant);
    this.#serve();
    await promise.finally(() => {
      signal.removeEventListener('abort', leave);
    });
  }

  /** Whether calls that we could do without may be made now. They must still `take`, but nobody then waits for them. */
  spare(calls: number): boolean {
    this.#refill();
    if (this.#updatedAt < this.#spareFrom || this.#tokens < calls + 1) return false;
    this.spareNothingFor((calls / (this.perSecond * SPARE_PART)) * 1000);
    return true;
  }

  spareNothingFor(milliseconds: number): void {
    this.#spareFrom = Math.max(this.#spareFrom, performance.now() + milliseconds);
  }

  /** Others are using more of the account than we assumed: give up the burst and halve the pace. */
  throttled(): void {
    this.#refill();
    this.#tokens = 0;
    this.spareNothingFor(QUIET_MS.throttle);
    // Calls that were in flight together are one signal, not several.
    if (this.#updatedAt - this.#throttledAt < 1000) return;
    this.#throttledAt = this.#updatedAt;
    this.#pace = Math.max(SLOWEST, this.#pace / 2);
  }

  #refill(): void {
    const now = performance.now();
    const seconds = (now - this.#updatedAt) / 1000;
    this.#updatedAt = now;
    this.#tokens = Math.min(this.burst, this.#tokens + seconds * this.perSecond * this.#pace);
    this.#pace = Math.min(1, this.#pace + seconds * RECOVERY_PER_SECOND);
  }

  #serve(): void {
    this.#refill();
    clearTimeout(this.#timer);
    for (const grant of [...this.#waiting.read, ...this.#waiting.write]) {
      if (this.#tokens < 1) {
        const waitMs = ((1 - this.#tokens) / (this.perSecond * this.#pace)) * 1000;
        this.spareNothingFor(waitMs + QUIET_MS.wait);
        this.#timer = setTimeout(this.#serve.bind(this), Math.ceil(waitMs));
        return;
      }
      this.#tokens--;
      grant();
    }
  }
}
