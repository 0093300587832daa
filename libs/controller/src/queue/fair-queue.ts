/** A set of keys, first in first out within a namespace, with the namespaces taking turns. */
export class FairQueue {
  /** In the order of their turns. A lasting iterator spares each `take` a scan over deleted entries. */
  readonly #namespaces = new Map<string, { keys: Set<string>; next: SetIterator<string> }>();

  add(namespace: string, key: string): void {
    const line = this.#namespaces.get(namespace);
    if (line) line.keys.add(key);
    else {
      const keys = new Set([key]);
      this.#namespaces.set(namespace, { keys, next: keys.values() });
    }
  }

  delete(namespace: string, key: string): void {
    const line = this.#namespaces.get(namespace);
    if (line?.keys.delete(key) && line.keys.size === 0) this.#namespaces.delete(namespace);
  }

  take(): string | undefined {
    for (const [namespace, line] of this.#namespaces) {
      const key = String(line.next.next().value);
      line.keys.delete(key);
      this.#namespaces.delete(namespace);
      if (line.keys.size > 0) this.#namespaces.set(namespace, line);
      return key;
    }
    return undefined;
  }
}
