import * as z from 'zod';
import { AccessRecord, ServerRecord } from '../../model/access-record.ts';
import { CannotProceed } from '../../model/errors.ts';
import { newToken, type ClaimRef } from '../../model/names.ts';
import type { Records, Stored, Usage } from '../../model/ports.ts';
import { servingOf, unlessDeleted, type ClaimRecord } from '../../model/record.ts';
import type { Catalogue } from '../../model/situation.ts';
import { SnapshotRecord } from '../../model/snapshot-record.ts';
import { usageOf } from '../../model/usage.ts';
import { openRecord, parse, readable, schemaFor } from './formats.ts';
import type { KvClient } from './kv.ts';

/** `formerIds` is text, so that `vault kv patch` can set it. */
const Marker = z.object({ id: z.string(), formerIds: z.string().default('') });

/** node-vault takes any error on a path containing `sys/health` for success, so no claim's name follows a slash. */
const NAME_PREFIX = 'db.';

/** How long a quota check relies on what it knows of a record that no other cluster should be writing. */
const USAGE_FRESH_MS = 60_000;

type Folder = 'claims' | 'snapshots' | 'accesses' | 'servers';

interface Known {
  ref: ClaimRef;
  usage: Usage | undefined;
  resourceId: string | undefined;
  /** The only cluster that writes the record now, if there is one. */
  writer: string | undefined;
  at: number;
}

/** One installation's part of Vault: a record for each claim and snapshot, and a marker that tells this Vault from an empty one. */
export class RecordStore implements Records {
  readonly #kv: KvClient;
  readonly #installation: string;
  readonly #root: string;
  readonly #schema: z.ZodType<ClaimRecord>;
  /** Spares a quota check from reading again the records that reconciles have just read or written. */
  readonly #known = new Map<string, Known>();

  constructor(kv: KvClient, installation: string, catalogue: Catalogue) {
    this.#kv = kv;
    this.#installation = installation;
    this.#root = `chandler/${installation}`;
    this.#schema = schemaFor(catalogue);
  }

  get markerPath(): string {
    return `${this.#kv.mount}/${this.#root}/installation`;
  }

  async read(ref: ClaimRef): Promise<Stored<ClaimRecord>> {
    const path = this.#pathOf('claims', ref);
    const { data, version } = await this.#kv.read(path);
    const id = { installation: this.#installation, namespace: ref.namespace, name: ref.name };
    const record = data === undefined ? undefined : openRecord(this.#schema, data, id, path);
    this.#remember(ref, record);
    return { record, version };
  }

  async write(ref: ClaimRef, record: ClaimRecord, over: number): Promise<number> {
    const path = this.#pathOf('claims', ref);
    const version = await this.#kv.write(path, readable(this.#schema, record), over).catch((error: unknown) => {
      // If only the reply was lost, the write has happened.
      this.#known.delete(path);
      throw error;
    });
    this.#remember(ref, record);
    return version;
  }

  async othersOf({ namespace, name: own }: ClaimRef, cluster: string): Promise<Usage[]> {
    const others: Usage[] = [];
    for (const name of await this.namesIn('claims', namespace)) {
      if (name === own) continue;
      const other = { namespace, name };
      const path = this.#pathOf('claims', other);
      const { writer, at = 0 } = this.#known.get(path) ?? {};
      if (writer !== cluster || performance.now() - at > USAGE_FRESH_MS) {
        // A damaged record stalls its own claim and no other. It counts as it last did, if that is known.
        await this.read(other).catch((error: unknown) => {
          if (!(error instanceof CannotProceed)) throw error;
        });
      }
      const usage = this.#known.get(path)?.usage;
      if (usage) others.push(usage);
    }
    return others;
  }

  async namespaces(folder: Folder = 'claims'): Promise<string[]> {
    return (await this.#kv.list(`${this.#root}/${folder}`)).flatMap((key) =>
      key.endsWith('/') ? key.slice(0, -1) : [],
    );
  }

  async namesIn(folder: Folder, namespace: string): Promise<string[]> {
    const keys = await this.#kv.list(`${this.#root}/${folder}/${namespace}`);
    return keys.flatMap((key) => (key.startsWith(NAME_PREFIX) ? key.slice(NAME_PREFIX.length) : []));
  }

  claimsWith(resourceId: string): ClaimRef[] {
    return [...this.#known.values()].flatMap((known) => (known.resourceId === resourceId ? known.ref : []));
  }

  readSnapshot(ref: ClaimRef): Promise<Stored<SnapshotRecord>> {
    return this.#readAs(SnapshotRecord, this.#pathOf('snapshots', ref));
  }

  writeSnapshot(ref: ClaimRef, record: SnapshotRecord, over: number): Promise<number> {
    return this.#kv.write(this.#pathOf('snapshots', ref), readable(SnapshotRecord, record), over);
  }

  readAccess(ref: ClaimRef): Promise<Stored<AccessRecord>> {
    return this.#readAs(AccessRecord, this.#pathOf('accesses', ref));
  }

  writeAccess(ref: ClaimRef, record: AccessRecord, over: number): Promise<number> {
    return this.#kv.write(this.#pathOf('accesses', ref), readable(AccessRecord, record), over);
  }

  readServer(ref: ClaimRef): Promise<Stored<ServerRecord>> {
    return this.#readAs(ServerRecord, this.#pathOf('servers', ref));
  }

  writeServer(ref: ClaimRef, record: ServerRecord, over: number): Promise<number> {
    return this.#kv.write(this.#pathOf('servers', ref), record, over);
  }

  /** Every database whose record has been read or written so far. */
  knownUsage(): Usage[] {
    return [...this.#known.values()].flatMap(({ usage }) => usage ?? []);
  }

  async ids(): Promise<string[]> {
    const { data } = await this.#kv.read(`${this.#root}/installation`);
    if (data === undefined) return [];
    const { id, formerIds } = parse(Marker, data, this.markerPath);
    return [id, ...formerIds.split(/[\s,]+/).filter(Boolean)];
  }

  async mark(): Promise<string> {
    const path = `${this.#root}/installation`;
    const { data, version } = await this.#kv.read(path);
    if (data !== undefined) return parse(Marker, data, this.markerPath).id;
    const id = newToken();
    await this.#kv.write(path, { id }, version);
    return id;
  }

  async #readAs<T>(schema: z.ZodType<T>, path: string): Promise<Stored<T>> {
    const { data, version } = await this.#kv.read(path);
    return { record: data === undefined ? undefined : parse(schema, data, path), version };
  }

  #pathOf(folder: Folder, { namespace, name }: ClaimRef): string {
    return `${this.#root}/${folder}/${namespace}/${NAME_PREFIX}${name}`;
  }

  #remember({ namespace, name }: ClaimRef, record: ClaimRecord | undefined): void {
    const ref = { namespace, name };
    const live = unlessDeleted(record);
    // Any cluster's new claim may take a database that has none.
    const { phase, served } = servingOf(live)?.life ?? {};
    const writer = phase === 'retained' || phase === 'waiting' ? undefined : live?.holder;
    this.#known.set(this.#pathOf('claims', ref), {
      ref,
      usage: usageOf(ref, record),
      resourceId: served?.resourceId,
      writer,
      at: performance.now(),
    });
  }
}
