interface Line {
  keys: Set<string>;
  /** A lasting iterator spares each `take` a scan over deleted entries. */
  next: SetIterator<string>;
  /** Those of `keys` that go before the others. */
  ahead?: Set<string>;
}

/** A set of keys, first in first out within a namespace, with the namespaces taking turns. */
export class FairQueue {
  /** In the order of their turns. */
  readonly #namespaces = new Map<string, Line>();

  add(namespace: string, key: string): void {
    const line = this.#namespaces.get(namespace);
    if (line) line.keys.add(key);
    else {
      const keys = new Set([key]);
      this.#namespaces.set(namespace, { keys, next: keys.values() });
    }
  }

  /** Puts a key before those of its namespace that have not been moved. The namespace gets no extra turn. */
  moveAhead(namespace: string, key: string): void {
    const line = this.#namespaces.get(namespace);
    if (line?.keys.has(key)) (line.ahead ??= new Set()).add(key);
  }

  delete(namespace: string, key: string): void {
    const line = this.#namespaces.get(namespace);
    line?.ahead?.delete(key);
    if (line?.keys.delete(key) && line.keys.size === 0) this.#namespaces.delete(namespace);
  }

  take(): string | undefined {
    for (const [namespace, line] of this.#namespaces) {
      const key = line.ahead?.values().next().value ?? String(line.next.next().value);
      line.ahead?.delete(key);
      line.keys.delete(key);
      this.#namespaces.delete(namespace);
      if (line.keys.size > 0) this.#namespaces.set(namespace, line);
      return key;
    }
    return undefined;
  }
}
