import { backoffDelay } from '../backoff.ts';

/** A field that has been put back this often, without a quiet window in between, is being fought over. */
const PROMPT_REPAIRS = 5;

interface Field {
  repairs: number;
  /** Set while the next repair must wait. `wake` is there once one is due. */
  resting?: { wake?: () => void };
  timer?: NodeJS.Timeout;
}

/** Counts the repairs of each field, and spaces them out when another writer keeps changing it back. */
export class Contention {
  readonly #fields = new Map<string, Field>();
  readonly #windowMs: number;

  /** The window is both the longest wait and the quiet time after which a field is forgotten. */
  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  /** Whether the repair must wait, which it does only if every field must. If so, `wake` is called when it may go. */
  postpones(keys: readonly string[], wake: () => void): boolean {
    const rests = keys.flatMap((key) => this.#fields.get(key)?.resting ?? []);
    if (keys.length === 0 || rests.length < keys.length) return false;
    for (const rest of rests) rest.wake = wake;
    return true;
  }

  /** Whether the repair about to be made is part of a fight. */
  isContested(key: string): boolean {
    return (this.#fields.get(key)?.repairs ?? 0) + 1 >= PROMPT_REPAIRS;
  }

  repaired(key: string): void {
    const field = this.#fields.get(key) ?? { repairs: 0 };
    this.#fields.set(key, field);
    const after = (ms: number, then: () => void): void => {
      clearTimeout(field.timer);
      field.timer = setTimeout(then, ms).unref();
    };
    const endRest = (): void => {
      field.resting?.wake?.();
      field.resting = undefined;
      after(this.#windowMs, () => this.#fields.delete(key));
    };

    if (++field.repairs < PROMPT_REPAIRS) endRest();
    else {
      field.resting = {};
      const bounds = { minMs: this.#windowMs / 60, maxMs: this.#windowMs };
      after(backoffDelay(bounds, field.repairs - PROMPT_REPAIRS + 1), endRest);
    }
  }
}
