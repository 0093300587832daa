import { isDeepStrictEqual } from 'node:util';
import type { Live, ObjectRef } from '@chandler/kube';
import type { Store } from '../cache/store.ts';
import type { Controller } from '../definition.ts';
import type { Reconciled } from './outcome.ts';

/**
 * A controller's status writes during one term as leader. A write whose reply was lost, or one of an earlier leader, can
 * reach the cache after a reconcile has found nothing to write. Its outdated status would then stay until the next resync.
 */
export class StatusWrites implements Disposable {
  /** UIDs of the objects whose last write was answered. Every write names a version, so no earlier one can still land. */
  readonly #answered = new Set<string>();
  readonly #controller: Controller;
  readonly #store: Store<Reconciled>;
  readonly #subscription: Disposable;

  /** Calls `onDoubt` when an object's status has changed, and such a write may be the cause. */
  constructor(controller: Controller, store: Store<Reconciled>, onDoubt: (ref: ObjectRef) => void) {
    this.#controller = controller;
    this.#store = store;
    const writes = controller.for.status === 'standard' || controller.writesStatus;
    this.#subscription = store.subscribe(({ previous, current, writer }) => {
      if (!writes || !previous) return;
      const { uid } = previous.metadata;
      if (uid !== current?.metadata.uid) this.#answered.delete(uid);
      else if (writer === controller || this.#answered.has(uid)) return;
      else if (!isDeepStrictEqual(previous.status, current.status)) onDoubt(current.metadata);
    });
  }

  async send({ metadata }: Live, write: () => Promise<Live<Reconciled>>): Promise<void> {
    this.#answered.delete(metadata.uid);
    await this.#store.write(metadata, this.#controller, async () => {
      const reply = await write();
      this.#answered.add(metadata.uid);
      return reply;
    });
  }

  [Symbol.dispose](): void {
    this.#subscription[Symbol.dispose]();
  }
}
