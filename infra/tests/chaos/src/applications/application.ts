import { DatabaseAccess, DatabaseClaim, type Engine } from '@chandler/apis';
import type { Credentials } from '@chandler/databases';
import { Secret, type KubeClient, type ObjectRef } from '@chandler/kube';
import type { Installation } from '../installation/installation.ts';
import type { ApplicationLog } from '../record.ts';
import { insist } from '../tenants/insist.ts';
import { addressOf, credentialsIn, entriesOf, writeRow } from './rows.ts';

/** Longer than all the faults together. */
const PATIENCE_MS = 150_000;

type Spec = DatabaseClaim['spec'];

/** What a team has in Git, by name. The application uses the first claim. */
export interface Commit {
  claims: Record<string, Spec>;
  accesses: Record<string, DatabaseAccess['spec']>;
}

/** A wait that ran out. It ends one application's story, and the checks report it. */
export class Stuck extends Error {}

/** A team with a namespace of its own, a Git history, and a program that writes rows to a real database. */
export class Application {
  readonly log: ApplicationLog;
  readonly installation: Installation;
  readonly kube: KubeClient;
  readonly namespace: string;
  readonly history: Commit[];
  /** Logins that must be refused by the end, by why. */
  readonly endedLogins = new Map<string, Credentials>();
  /** What the program last found in its Secret. Like a Pod, it goes on using that while there is no Secret. */
  #held: Credentials | undefined;
  #attempts = 0;

  constructor(installation: Installation, namespace: string, spec: Partial<Spec> & { engine: Engine }) {
    this.installation = installation;
    this.kube = installation.cluster.kube;
    this.namespace = namespace;
    this.log = { namespace, rows: [], done: [], rolledBack: false };
    const defaults = { storageGB: 1, environment: 'production', deletionProtection: false } as const;
    const db = { ...defaults, applyImmediately: true, rotation: { grace: '1s' }, ...spec };
    this.history = [{ claims: { db }, accesses: {} }];
  }

  get head(): Commit {
    return this.history.at(-1) as Commit;
  }

  get claim(): { name: string; spec: Spec } {
    const [name, spec] = Object.entries(this.head.claims)[0] as [string, Spec];
    return { name, spec };
  }

  ref(name = this.claim.name): Required<ObjectRef> {
    return { namespace: this.namespace, name };
  }

  /** Commits a change and syncs it, as Argo CD would. */
  async commit(change: Partial<Commit>, { pruneFirst = false } = {}): Promise<void> {
    const before = this.head;
    this.history.push({ ...before, ...change });
    if (pruneFirst) await this.#prune(before);
    await this.apply();
    if (!pruneFirst) await this.#prune(before);
  }

  revert(options?: { pruneFirst: boolean }): Promise<void> {
    return this.commit(this.history.at(-2) as Commit, options);
  }

  /** Commits a change to the claim that the application uses. */
  edit(change: Partial<Spec>): Promise<void> {
    const { name, spec } = this.claim;
    return this.commit({ claims: { ...this.head.claims, [name]: { ...spec, ...change } } });
  }

  async apply(): Promise<void> {
    const { kube, head } = this;
    const common = <S>(name: string, spec: S) =>
      ({ apiVersion: DatabaseClaim.apiVersion, metadata: this.ref(name), spec }) as const;
    await insist(() => this.installation.cluster.namespace(this.namespace));
    // Applying an object that is being deleted does not save it. Around a restart of the API server, one can outlast its namespace.
    await this.until('deleted objects to go', async () => {
      const query = { namespace: this.namespace };
      const objects = [...(await kube.list(DatabaseClaim, query)), ...(await kube.list(DatabaseAccess, query))];
      return !objects.some(
        ({ metadata: { name, deletionTimestamp } }) => deletionTimestamp && (head.claims[name] ?? head.accesses[name]),
      );
    });
    for (const [name, spec] of Object.entries(head.claims))
      await insist(() => kube.apply(DatabaseClaim, { kind: 'DatabaseClaim', ...common(name, spec) }));
    for (const [name, spec] of Object.entries(head.accesses))
      await insist(() => kube.apply(DatabaseAccess, { kind: 'DatabaseAccess', ...common(name, spec) }));
  }

  async #prune(before: Commit): Promise<void> {
    const { kube, head } = this;
    for (const name of Object.keys(before.claims))
      if (!head.claims[name]) await insist(() => kube.delete(DatabaseClaim, this.ref(name)));
    for (const name of Object.keys(before.accesses))
      if (!head.accesses[name]) await insist(() => kube.delete(DatabaseAccess, this.ref(name)));
  }

  async until<T>(what: string, probe: () => Promise<T | false | undefined>): Promise<T> {
    const { pause, slowness } = this.installation;
    const deadline = Date.now() + PATIENCE_MS * slowness;
    while (Date.now() < deadline) {
      const found = await probe().catch(() => undefined);
      if (found) return found;
      await pause(400);
    }
    throw new Stuck(what);
  }

  async secretOf(name = this.claim.name): Promise<Credentials | undefined> {
    const secret = await this.kube.get(Secret, this.ref(`${name}-credentials`));
    return secret && credentialsIn(entriesOf(secret));
  }

  /** Writes one row, and notes it if the database says that it is saved. Resolves with the login that wrote it. */
  async write(): Promise<Credentials | undefined> {
    const login = (this.#held = (await this.secretOf().catch(() => undefined)) ?? this.#held);
    if (!login) return undefined;
    const value = `${this.namespace}-${++this.#attempts}`;
    try {
      await writeRow(login, value);
    } catch {
      return undefined;
    }
    this.log.rows.push({ value, address: addressOf(login) });
    return login;
  }

  async keepWriting(over: AbortSignal): Promise<void> {
    while (!over.aborted) {
      await this.write();
      await this.installation.pause(1500);
    }
  }
}
