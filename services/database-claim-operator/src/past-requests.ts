import type { Refusal } from '@chandler/databases';
import { keyOf, type ObjectRef } from '@chandler/kube';

/** A request that AWS called invalid is sent again when it changes, and otherwise only this seldom. */
export const INVALID_RECHECK_MS = 30 * 60_000;

interface Past {
  createSettlesAt?: number;
  /** By step id. */
  rejections: Map<string, { request: string; believed?: { refusal: Refusal; until: number } }>;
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
    const believed = rejection?.request === request ? rejection.believed : undefined;
    return believed && performance.now() < believed.until ? believed.refusal : undefined;
  }

  /**
   * Says whether to believe it. A database may change between our read and our write, so a request about one that
   * exists must be rejected twice running.
   */
  noteRejection(ref: ObjectRef, stepId: string, request: string, refusal: Refusal): boolean {
    const { rejections } = this.#of(ref);
    const final = stepId === 'create' || rejections.get(stepId)?.request === request;
    const believed = final ? { refusal, until: performance.now() + INVALID_RECHECK_MS } : undefined;
    rejections.set(stepId, { request, believed });
    return final;
  }

  /** What AWS said before a write of ours may no longer hold. */
  noteWrite(ref: ObjectRef): void {
    this.#byClaim.get(keyOf(ref))?.rejections.clear();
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
