import { once } from 'node:events';
import { inspect } from 'node:util';

/** Owns the stack's parts from the moment each begins to start, so that the stack can end at any time. */
export class Lifetime implements AsyncDisposable {
  readonly #ending = new AbortController();
  readonly #parts = new AsyncDisposableStack();
  readonly #steps: Promise<unknown>[] = [];

  readonly signal: AbortSignal = this.#ending.signal;
  /** Resolves at the first `end`, with its failure if it had one. */
  readonly ended: Promise<Error | undefined> = once(this.signal, 'abort').then(() => this.#failure);
  #failure: Error | undefined;

  /** Only the first call counts: later failures are its consequences. */
  end(failure?: unknown): void {
    if (this.signal.aborted) return;
    if (failure !== undefined) this.#failure = failure instanceof Error ? failure : new Error(inspect(failure));
    this.#ending.abort();
  }

  /** Runs a step that disposal waits for. Rejects once the stack is ending, so that no further step follows. */
  async run<Result>(step: () => Promise<Result>): Promise<Result> {
    this.signal.throwIfAborted();
    const running = step();
    this.#steps.push(running);
    const result = await running;
    this.signal.throwIfAborted();
    return result;
  }

  /** Starts a part as a step, and keeps it until disposal. */
  own<Part extends AsyncDisposable>(start: () => Promise<Part>): Promise<Part> {
    return this.run(async () => this.#parts.use(await start()));
  }

  /** Waits for the steps under way, then stops the parts in reverse order. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.end();
    await Promise.allSettled(this.#steps);
    await this.#parts.disposeAsync();
  }
}
