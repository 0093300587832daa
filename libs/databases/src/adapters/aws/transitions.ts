import type { Database } from '../../model/database.ts';
import { healthOf, isChanging } from '../../model/health.ts';

/** A create takes about ten minutes. One that is still going after this long is not worth a call every second. */
const AWAITED_MS = 30 * 60_000;

export function isUnderWay(database: Database | undefined): boolean {
  return database !== undefined && (isChanging(database) || database.parameterStatus === 'applying');
}

/** Which of an inventory's watched databases are worth reading before the next sweep. */
export class Transitions {
  readonly #databases: ReadonlyMap<string, Database>;
  readonly #watched: ReadonlyMap<string, unknown>;
  readonly #lagMs: number;
  /** Our latest write to each, oldest first. `shown`: AWS's reply already had the status of a change. */
  readonly #writes = new Map<string, { at: number; shown: boolean }>();
  #wroteAt = -Infinity;

  /** `lagMs` is how long AWS may take to show that it has begun on a request. */
  constructor(databases: ReadonlyMap<string, Database>, watched: ReadonlyMap<string, unknown>, lagMs: number) {
    this.#databases = databases;
    this.#watched = watched;
    this.#lagMs = lagMs;
  }

  /** Call it once the reply is among the databases. */
  wrote(identifier: string): void {
    const [at, database] = [performance.now(), this.#databases.get(identifier)];
    this.#wroteAt = at;
    this.#writes.delete(identifier);
    this.#writes.set(identifier, { at, shown: database !== undefined && healthOf(database).transient });
    for (const [old, write] of this.#writes) {
      if (at - write.at < Math.max(AWAITED_MS, this.#lagMs)) break;
      this.#writes.delete(old);
    }
  }

  /** Whether anything is changing, or has just been written to. */
  get any(): boolean {
    return performance.now() - this.#wroteAt < this.#lagMs || this.unsettled.length > 0;
  }

  /** Those that are changing, or may be about to. */
  get unsettled(): string[] {
    const since = performance.now() - this.#lagMs;
    return [...this.#watched.keys()].filter((identifier) => {
      const write = this.#writes.get(identifier);
      return isUnderWay(this.#databases.get(identifier)) || (write?.shown === false && write.at > since);
    });
  }

  /** Those that are changing because we asked, so that somebody is waiting. Nobody waits for a nightly backup or a deletion. */
  get awaited(): string[] {
    const since = performance.now() - AWAITED_MS;
    return [...this.#writes].flatMap(([identifier, { at }]) => {
      const database = at > since && this.#watched.has(identifier) ? this.#databases.get(identifier) : undefined;
      return database && isUnderWay(database) && healthOf(database).group !== 'deleting' ? identifier : [];
    });
  }
}
