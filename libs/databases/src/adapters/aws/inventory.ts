import { isDeepStrictEqual } from 'node:util';
import { isMarkedFor, type Database } from '../../model/database.ts';
import type { Listing } from '../../model/ports.ts';
import type { NamedListing } from '../../model/provider.ts';
import type { Budget } from './budget.ts';
import { PAGE_SIZE } from './replies.ts';
import { isUnderWay, Transitions } from './transitions.ts';

/** AWS is read this many times more often while something is changing. */
const HURRY = 12;
/** The time between polls on spare budget. With the reconcile that follows, a claim is Ready within a second. */
const EAGER_MS = 700;

/** `finished`: AWS was changing the database, and no longer is. */
type Wake = (news: { finished: boolean }) => void;

interface Change {
  identifier: string;
  finished: boolean;
}

export interface InventoryOptions {
  list: (signal: AbortSignal) => Promise<Database[]>;
  byName?: NamedListing;
  budget?: Pick<Budget, 'spare'>;
  intervalMs: number;
  signal: AbortSignal;
}

/**
 * One listing of an account, shared by all its claims. It sweeps for as long as anyone is watching, and wakes only
 * those whose database changed. Between sweeps it polls the changing ones by name, one listing at a time. A listing of
 * either kind may be stale: confirm by id before acting on it.
 */
export class Inventory {
  readonly #options: InventoryOptions;
  readonly #databases = new Map<string, Database>();
  readonly #watchers = new Map<string, Set<Wake>>();
  /** What we learned directly since the listing under way began outranks it. */
  readonly #learned = new Set<string>();
  /** Settles as the latest finished sweep did. Undefined while nobody is watching. */
  #latest: Promise<void> | undefined;
  #failures = 0;
  #sweeps = 0;
  readonly #transitions: Transitions;
  #pollFailed = false;
  #listedAt = performance.now();
  /** When the next sweep is due at the latest. */
  #sweepAt = Infinity;
  /** When AWS must next be read, even if no budget is spare. */
  #dueAt = Infinity;
  /** Undefined while a listing is under way, or nobody is watching. */
  #next: { timer: NodeJS.Timeout; at: number } | undefined;

  constructor(options: InventoryOptions) {
    this.#options = options;
    this.#transitions = new Transitions(this.#databases, this.#watchers, options.intervalMs);
    options.signal.addEventListener('abort', () => {
      clearTimeout(this.#next?.timer);
    });
  }

  /** The time since the last good sweep. Undefined while nobody is watching. */
  get ageMs(): number | undefined {
    return this.#latest && performance.now() - this.#listedAt;
  }

  /** How many have begun. */
  get sweeps(): number {
    return this.#sweeps;
  }

  /** As last seen, without asking AWS. Nothing while nobody is watching, because it would never be brought up to date. */
  get known(): Database[] {
    return this.#latest ? [...this.#databases.values()] : [];
  }

  /** One of those. */
  knownAs(identifier: string): Database | undefined {
    return this.#latest && this.#databases.get(identifier);
  }

  watch(identifier: string, wake: Wake): Disposable {
    const watchers = this.#watchers.get(identifier) ?? new Set();
    this.#watchers.set(identifier, watchers.add(wake));
    this.#latest ??= this.#sweep(true);
    return {
      [Symbol.dispose]: () => {
        if (watchers.delete(wake) && watchers.size === 0) this.#watchers.delete(identifier);
      },
    };
  }

  isWatched(identifier: string): boolean {
    return this.#watchers.has(identifier);
  }

  wake(identifier: string, finished = false): void {
    for (const wake of this.#watchers.get(identifier) ?? []) wake({ finished });
  }

  /** Waits for the first sweep only. Throws while sweeps are failing: a failed read never means "absent". */
  async databases(): Promise<Listing> {
    await (this.#latest ??= this.#sweep(true));
    return {
      get: (identifier) => this.#databases.get(identifier),
      markedFor: (installation, claim) => [
        ...this.#databases.values().filter((each) => isMarkedFor(each, installation, claim)),
      ],
    };
  }

  /** Takes the result of a read by id or, with `wrote`, of a write. */
  learn(identifier: string, database: Database | undefined, { wrote = false } = {}): void {
    this.#learned.add(identifier);
    if (database) this.#databases.set(identifier, database);
    else this.#databases.delete(identifier);
    if (wrote) this.#transitions.wrote(identifier);
    if (!wrote && !isUnderWay(database)) return;
    this.#dueAt = Math.min(this.#dueAt, performance.now() + this.#hurriedMs);
    if (this.#next) this.#arm();
  }

  #sweep(first: boolean): Promise<void> {
    if (first) this.#listedAt = performance.now();
    this.#sweeps++;
    this.#learned.clear();
    const listing = this.#options.list(this.#options.signal).then((listed) => {
      const changed = this.#merge(listed, [...this.#databases.keys(), ...listed.map(({ identifier }) => identifier)]);
      return first ? [] : changed;
    });
    const sweep = listing.then(() => undefined);
    const everyone = (): Change[] => [...this.#watchers.keys()].map((identifier) => ({ identifier, finished: false }));
    const finish = (changes: Change[]): void => {
      this.#latest = sweep;
      this.#pollFailed = false;
      this.#sweepAt = performance.now() + this.#options.intervalMs;
      for (const { identifier, finished } of changes) this.wake(identifier, finished);
      this.#schedule();
    };
    // Everyone hears when sweeps start to fail, and when they work again.
    listing.then(
      (changed) => {
        const recovered = this.#failures > 0;
        this.#failures = 0;
        this.#listedAt = performance.now();
        finish(recovered ? everyone() : changed);
      },
      () => {
        finish(++this.#failures === 1 && !first ? everyone() : []);
      },
    );
    sweep.catch(() => undefined);
    return sweep;
  }

  /** A failure troubles no claim: a sweep follows, and tells whether AWS can be read. */
  async #poll(byName: NamedListing, identifiers: string[]): Promise<void> {
    this.#learned.clear();
    try {
      for (let start = 0; start < identifiers.length; start += byName.most) {
        const batch = identifiers.slice(start, start + byName.most);
        const changes = this.#merge(await byName.list(batch, this.#options.signal), batch);
        for (const { identifier, finished } of changes) this.wake(identifier, finished);
      }
    } catch {
      this.#pollFailed = true;
    }
  }

  /** Takes what a listing says about `identifiers`, which is that those it leaves out are gone. */
  #merge(listed: Database[], identifiers: string[]): Change[] {
    const fresh = new Map(listed.map((database) => [database.identifier, database]));
    const changes: Change[] = [];
    for (const identifier of new Set(identifiers)) {
      if (this.#learned.has(identifier)) continue;
      const [held, database] = [this.#databases.get(identifier), fresh.get(identifier)];
      // A listing without tags says nothing against the ones we read.
      const seen = database && { ...database, tags: database.tags ?? held?.tags };
      const same = isDeepStrictEqual(timeless(held), timeless(seen));
      if (!same) changes.push({ identifier, finished: isUnderWay(held) && !isUnderWay(database) });
      if (database && seen) this.#databases.set(identifier, same ? seen : database);
      else this.#databases.delete(identifier);
    }
    return changes;
  }

  get #hurriedMs(): number {
    return (this.#options.intervalMs / HURRY) * 2 ** Math.max(0, this.#failures - 1);
  }

  /** Undefined while only a sweep will do. */
  get #byName(): NamedListing | undefined {
    return this.#failures > 0 || this.#pollFailed ? undefined : this.#options.byName;
  }

  #schedule(): void {
    const hurried = this.#failures > 0 || this.#transitions.any;
    this.#dueAt = Math.min(this.#sweepAt, hurried ? performance.now() + this.#hurriedMs : Infinity);
    this.#arm();
  }

  /** Sets the timer, or brings it forward. */
  #arm(): void {
    const now = performance.now();
    const eager = now + EAGER_MS < this.#dueAt && this.#byName !== undefined && this.#transitions.awaited.length > 0;
    const at = eager ? now + EAGER_MS : this.#dueAt;
    if (this.#options.signal.aborted || (this.#next && this.#next.at <= at)) return;
    clearTimeout(this.#next?.timer);
    const timer = setTimeout(
      () => {
        this.#next = undefined;
        if (this.#watchers.size === 0) this.#latest = undefined;
        else void (eager ? this.#readEagerly() : this.#readAsDue());
      },
      Math.max(0, at - now),
    );
    this.#next = { timer, at };
  }

  /** Polls if that takes fewer calls than a sweep, which is so in an account with several pages of databases. */
  async #readAsDue(): Promise<void> {
    const [byName, { unsettled }] = [this.#byName, this.#transitions];
    const pages = Math.ceil(this.#databases.size / PAGE_SIZE);
    if (!byName || this.#dueAt >= this.#sweepAt || Math.max(1, Math.ceil(unsettled.length / byName.most)) >= pages) {
      void this.#sweep(false);
      return;
    }
    await this.#poll(byName, unsettled);
    this.#schedule();
  }

  async #readEagerly(): Promise<void> {
    const [byName, { awaited }] = [this.#byName, this.#transitions];
    const few = byName && awaited.length > 0 && awaited.length <= byName.most;
    if (few && this.#options.budget?.spare(byName.calls)) await this.#poll(byName, awaited);
    this.#arm();
  }
}

function timeless(database: Database | undefined): Database | undefined {
  return database && { ...database, restorableUntil: undefined };
}
