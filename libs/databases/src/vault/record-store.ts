import * as z from 'zod';
import { newToken, type ClaimId } from '../identity/names.ts';
import { VaultError, type KvClient } from './kv-client.ts';
import { ClaimRecord } from './record.ts';
import { SnapshotRecord } from './snapshot-record.ts';

type Ref = Omit<ClaimId, 'installation'>;

/** What a database counts against its namespace's quota. */
export interface Usage {
  namespace: string;
  className: string;
  storageGB: number;
}

export interface StoredRecord {
  record: ClaimRecord | undefined;
  version: number;
}

/** `formerIds` is text, so that `vault kv patch` can set it. */
const Marker = z.object({ id: z.string(), formerIds: z.string().default('') });

/** node-vault takes any error on a path containing `sys/health` for success, so no claim's name follows a slash. */
const NAME_PREFIX = 'db.';

/** One installation's part of Vault: a record for each claim and snapshot, and a marker that tells this Vault from an empty one. */
export class RecordStore {
  readonly #kv: KvClient;
  readonly #root: string;
  /** Spares a quota check from reading again the records that reconciles have read or written. */
  readonly #usage = new Map<string, Usage | undefined>();

  constructor(kv: KvClient, installation: string) {
    this.#kv = kv;
    this.#root = `chandler/${installation}`;
  }

  get markerPath(): string {
    return `${this.#root}/installation`;
  }

  pathOf({ namespace, name }: Ref): string {
    return `${this.#root}/claims/${namespace}/${NAME_PREFIX}${name}`;
  }

  async read(ref: Ref): Promise<StoredRecord> {
    const path = this.pathOf(ref);
    const { data, version } = await this.#kv.read(path);
    const record = data === undefined ? undefined : parse(ClaimRecord, data, path);
    this.#remember(ref, record);
    return { record, version };
  }

  async write(ref: Ref, record: ClaimRecord, over: number): Promise<StoredRecord> {
    const path = this.pathOf(ref);
    const version = await this.#kv.write(path, readable(ClaimRecord, record), over).catch((error: unknown) => {
      // If only the reply was lost, the write has happened.
      this.#usage.delete(path);
      throw error;
    });
    this.#remember(ref, record);
    return { record, version };
  }

  /** The namespace's other databases of a class, whether or not they have a claim in this cluster. */
  async othersOf(ref: Ref, className: string): Promise<Usage[]> {
    const others: Usage[] = [];
    for (const key of await this.#kv.list(`${this.#root}/claims/${ref.namespace}`)) {
      const other = { namespace: ref.namespace, name: key.slice(NAME_PREFIX.length) };
      if (!key.startsWith(NAME_PREFIX) || other.name === ref.name) continue;
      const path = this.pathOf(other);
      if (!this.#usage.has(path)) await this.read(other);
      const usage = this.#usage.get(path);
      if (usage?.className === className) others.push(usage);
    }
    return others;
  }

  async readSnapshot(ref: Ref): Promise<{ record: SnapshotRecord | undefined; version: number }> {
    const path = this.#snapshotPathOf(ref);
    const { data, version } = await this.#kv.read(path);
    return { record: data === undefined ? undefined : parse(SnapshotRecord, data, path), version };
  }

  writeSnapshot(ref: Ref, record: SnapshotRecord, over: number): Promise<number> {
    return this.#kv.write(this.#snapshotPathOf(ref), readable(SnapshotRecord, record), over);
  }

  /** Every database whose record has been read or written so far. */
  knownUsage(): Usage[] {
    return [...this.#usage.values()].filter((usage) => usage !== undefined);
  }

  /** The ids that this Vault answers to, its own first. None if it has no marker. */
  async ids(): Promise<string[]> {
    const { data } = await this.#kv.read(this.markerPath);
    if (data === undefined) return [];
    const { id, formerIds } = parse(Marker, data, this.markerPath);
    return [id, ...formerIds.split(/[\s,]+/).filter(Boolean)];
  }

  /** Gives a new Vault its id, unless someone else just has. */
  async mark(): Promise<string> {
    const { data, version } = await this.#kv.read(this.markerPath);
    if (data !== undefined) return parse(Marker, data, this.markerPath).id;
    const id = newToken();
    await this.#kv.write(this.markerPath, { id }, version);
    return id;
  }

  #snapshotPathOf({ namespace, name }: Ref): string {
    return `${this.#root}/snapshots/${namespace}/${NAME_PREFIX}${name}`;
  }

  #remember(ref: Ref, record: ClaimRecord | undefined): void {
    const live = record?.state === 'deleted' ? undefined : record;
    const usage = live && { namespace: ref.namespace, className: live.className, storageGB: live.storageGB };
    this.#usage.set(this.pathOf(ref), usage);
  }
}

/** The API server lets a list pass for a formatted string, and a record that held one would never open again. */
function readable<T>(schema: z.ZodType<T>, record: T): T {
  const { error } = schema.safeParse(record);
  if (error) throw new Error(`${fieldsOf(error)} has a value of the wrong type; correct it`);
  return record;
}

function fieldsOf({ issues }: z.ZodError): string {
  return issues.map((issue) => issue.path.join('.')).join(', ');
}

/** A record that cannot be read is an error, never a lost record. */
function parse<T>(schema: z.ZodType<T>, data: unknown, path: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const fields = fieldsOf(result.error);
  throw new VaultError(`Vault: ${path} is damaged or from a later release (see ${fields}); roll it back or upgrade`);
}
