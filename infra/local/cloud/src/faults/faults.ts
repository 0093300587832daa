import { setTimeout as sleep } from 'node:timers/promises';
import { AwsError } from '../wire/errors.ts';
import type { Call } from '../wire/gateway.ts';

export interface FaultOptions {
  /** Default: every call. */
  match?: (call: Call) => boolean;
  /** How many calls it affects. Default: all, until removed. */
  times?: number;
  /** Answers with this in place of performing the action. `status` defaults to the one that goes with the code. */
  error?: { code: string; message?: string; status?: number };
  /** Waits before the action is performed. */
  delayMs?: number;
  /** Waits until the fault is removed. The action is then performed, even if its caller has given up. */
  hang?: boolean;
  /** Performs the action, then drops the connection. */
  loseReply?: boolean;
}

export interface Fault extends Disposable {
  readonly hits: number;
  /** Stops matching, and frees the calls that hang on it. */
  remove(): void;
}

interface ActiveFault extends FaultOptions {
  hits: number;
  removed: PromiseWithResolvers<undefined>;
}

export class Faults {
  readonly #active = new Set<ActiveFault>();
  readonly #closed: AbortSignal;

  constructor(closed: AbortSignal) {
    this.#closed = closed;
  }

  inject(options: FaultOptions): Fault {
    const fault: ActiveFault = { ...options, hits: 0, removed: Promise.withResolvers() };
    const remove = (): void => {
      this.#active.delete(fault);
      fault.removed.resolve(undefined);
    };
    this.#active.add(fault);
    return {
      get hits() {
        return fault.hits;
      },
      remove,
      [Symbol.dispose]: remove,
    };
  }

  /** Runs the matching faults in the order of injection, up to the first that decides the call's outcome. */
  async apply(call: Call): Promise<{ loseReply: boolean }> {
    for (const fault of [...this.#active]) {
      const { match, times = Infinity, delayMs, hang, error, loseReply } = fault;
      if (!this.#active.has(fault) || fault.hits >= times || (match && !match(call))) continue;
      fault.hits += 1;
      if (delayMs) await sleep(delayMs, undefined, { signal: this.#closed });
      if (hang) await fault.removed.promise;
      this.#closed.throwIfAborted();
      if (error) throw new AwsError(error.code, error.message ?? `Injected ${error.code}`, error.status);
      if (loseReply) return { loseReply };
    }
    return { loseReply: false };
  }
}
