import type { Refusal } from '@chandler/databases';
import { keyOf, type ObjectRef } from '@chandler/kube';

/** A request that AWS called invalid is sent again when it changes, and otherwise only this seldom. */
export const INVALID_RECHECK_MS = 30 * 60_000;

interface Past {
  createSettlesAt?: number;
  /** By step id. */
  rejections: Map<string, { request: string; refusal: Refusal; until: number }>;
}

/** What became of each claim's earlier writes to AWS, where that bears on the next. */
export class PastRequests {
  readonly #byClaim = new Map<string, Past>();
  readonly #timeoutMs: number;
  readonly #startedAt = performance.now();

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** A create that got no answer, ours or the previous leader's, is given one more timeout to show up in AWS. */
  createInFlight(ref: ObjectRef): boolean {
    return performance.now() < (this.#byClaim.get(keyOf(ref))?.createSettlesAt ?? this.#startedAt + this.#timeoutMs);
  }

  noteCreate(ref: ObjectRef, fate: 'none-sent' | 'unanswered'): void {
    this.#of(ref).createSettlesAt = fate === 'unanswered' ? performance.now() + this.#timeoutMs : 0;
  }

  rejectionOf(ref: ObjectRef, stepId: string, request: string): Refusal | undefined {
    const rejection = this.#byClaim.get(keyOf(ref))?.rejections.get(stepId);
    return rejection?.request === request && performance.now() < rejection.until ? rejection.refusal : undefined;
  }

  noteRejection(ref: ObjectRef, stepId: string, request: string, refusal: Refusal): void {
    this.#of(ref).rejections.set(stepId, { request, refusal, until: performance.now() + INVALID_RECHECK_MS });
  }

  forget(ref: ObjectRef): void {
    this.#byClaim.delete(keyOf(ref));
  }

  #of(ref: ObjectRef): Past {
    const past: Past = this.#byClaim.get(keyOf(ref)) ?? { rejections: new Map() };
    this.#byClaim.set(keyOf(ref), past);
    return past;
  }
}
