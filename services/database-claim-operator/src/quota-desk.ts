import type { DatabaseClass } from '@chandler/apis';
import { quotaRefusal, type RecordStore, type Refusal } from '@chandler/databases';
import type { ObjectRef } from '@chandler/kube';
import { Turns } from './turns.ts';

/** Admits one request of a namespace at a time, so that claims applied together cannot jointly pass the quota. */
export class QuotaDesk {
  readonly #records: RecordStore;
  readonly #wake: (ref: ObjectRef) => void;
  readonly #turns = new Turns();
  readonly #turnedAway = new Map<string, Set<string>>();

  constructor(records: RecordStore, wake: (ref: ObjectRef) => void) {
    this.#records = records;
    this.#wake = wake;
  }

  /** Runs `reserve` if the request fits. It must store the size in the claim's record, which is what gets counted. */
  admit(
    policy: DatabaseClass,
    request: Required<ObjectRef> & { storageGB: number; growing: boolean },
    reserve: () => Promise<Refusal | undefined>,
  ): Promise<Refusal | undefined> {
    if (!policy.spec.quota) return reserve();
    const { namespace, name } = request;
    return this.#turns.take(namespace, async () => {
      // Noted before counting, so that room freed meanwhile is not missed.
      this.#turnedAway.set(namespace, (this.#turnedAway.get(namespace) ?? new Set<string>()).add(name));
      const refusal = quotaRefusal(policy, request, await this.#records.othersOf(request, policy.metadata.name));
      if (refusal) return refusal;
      this.#turnedAway.get(namespace)?.delete(name);
      return reserve();
    });
  }

  freed(namespace: string): void {
    for (const name of this.#turnedAway.get(namespace) ?? []) this.#wake({ namespace, name });
    this.#turnedAway.delete(namespace);
  }
}
