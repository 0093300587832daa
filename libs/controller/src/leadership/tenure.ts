import { setMaxListeners } from 'node:events';

export interface Moment {
  monotonic: number;
  wall: number;
}

/** Both clocks: the monotonic one stops while a machine is suspended, and the wall clock can be set back. */
export function now(): Moment {
  return { monotonic: performance.now(), wall: Date.now() };
}

/** The right to write. It lapses by itself unless renewed, and once it has ended it never comes back. */
export class Tenure {
  readonly #ended = new AbortController();
  readonly #validMs: number;
  #renewedAt: Moment;
  #timer: NodeJS.Timeout | undefined;

  constructor(validMs: number, since: Moment) {
    setMaxListeners(0, this.#ended.signal);
    this.#validMs = validMs;
    this.#renewedAt = since;
    this.renew(since);
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** `since` is when the renewal was sent, not when it was confirmed. */
  renew(since: Moment): void {
    if (!this.holds()) return;
    this.#renewedAt = since;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.end('the lease was not renewed in time');
    }, this.#remainingMs());
  }

  /** Reads the clock rather than trusting the timer, which has not yet fired when a frozen process thaws. */
  holds(): boolean {
    if (this.#remainingMs() <= 0) this.end('the lease was not renewed in time');
    return !this.signal.aborted;
  }

  assertHeld(): void {
    if (!this.holds()) throw this.signal.reason;
  }

  end(why: string): void {
    clearTimeout(this.#timer);
    this.#ended.abort(new Error(`no longer the leader: ${why}`));
  }

  #remainingMs(): number {
    const { monotonic, wall } = now();
    return this.#validMs - Math.max(monotonic - this.#renewedAt.monotonic, wall - this.#renewedAt.wall);
  }
}
