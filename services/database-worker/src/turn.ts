import { DatabaseClaim } from '@chandler/apis';
import { PAUSED_ANNOTATION } from '@chandler/controller';
import {
  authoritiesFor,
  holdingFor,
  masterOf,
  tieTo,
  type ClaimId,
  type ClaimRecord,
  type Cloud,
  type Config,
  type Credentials,
  type Database,
  type JobData,
  type Provider,
  type RecordStore,
} from '@chandler/databases';
import type { KubeClient } from '@chandler/kube';
import type { Logger } from '@chandler/telemetry';
import type { JobMetrics } from './job-metrics.ts';

export interface Parts {
  config: Config;
  /** The UID of this cluster's `kube-system`. */
  cluster: string;
  kube: KubeClient;
  cloud: Cloud;
  records: RecordStore;
  metrics: JobMetrics;
  log: Logger;
  stopping: AbortSignal;
}

/** What a step leaves to do: go on at once, come back when AWS has moved on, or nothing. */
export type Progress = 'again' | 'wait' | 'done';

type Operation = NonNullable<ClaimRecord['operation']>;

/** One step of one operation. It begins by proving that the operation is still wanted, and is good only briefly. */
export class Turn {
  readonly id: ClaimId;
  readonly record: ClaimRecord;
  readonly operation: Operation;
  readonly signal: AbortSignal;
  readonly parts: Parts;
  readonly #version: number;

  private constructor(
    id: ClaimId,
    record: ClaimRecord,
    operation: Operation,
    version: number,
    signal: AbortSignal,
    parts: Parts,
  ) {
    this.id = id;
    this.record = record;
    this.operation = operation;
    this.signal = signal;
    this.parts = parts;
    this.#version = version;
  }

  /** Undefined once the lock is gone, or the claim is paused, being deleted, or named for another cluster. */
  static async begin(
    { namespace, name, operation }: JobData,
    signal: AbortSignal,
    parts: Parts,
  ): Promise<Turn | undefined> {
    const { config, cluster, kube, records } = parts;
    const id = { installation: config.installation, namespace, name };
    const claim = await kube.get(DatabaseClaim, id, { signal });
    if (!claim || claim.metadata.deletionTimestamp || claim.metadata.annotations?.[PAUSED_ANNOTATION] === 'true')
      return undefined;

    const { record, version } = await records.read(id);
    if (record?.operation?.id !== operation || record.state !== 'created' || record.holder !== cluster)
      return undefined;
    if (holdingFor({ claim, record, cluster, holderSetting: config.holder }).holder !== cluster) return undefined;
    return new Turn(id, record, record.operation, version, signal, parts);
  }

  get provider(): Provider {
    return this.parts.cloud.siteOf(this.record).provider;
  }

  get master(): Credentials {
    return masterOf(this.record, this.parts.config.databaseCa ?? authoritiesFor(this.record));
  }

  /** The claim's database, read by id. */
  async database(): Promise<Database> {
    const database = await this.provider.find(this.record.identifier, this.signal);
    if (database && tieTo(database, this) === 'recorded') return database;
    throw new Error(`${this.record.identifier} is gone from AWS, or is no longer this claim's`);
  }

  /** For just before a write that has no precondition of its own. Throws if the record has changed since this turn began. */
  readonly fence = async (): Promise<void> => {
    if ((await this.parts.records.read(this.id)).version !== this.#version) throw new TurnOver();
  };

  async save(changes: Partial<ClaimRecord>): Promise<'again'> {
    await this.parts.records.write(this.id, { ...this.record, ...changes }, this.#version);
    return 'again';
  }

  /** Records the result and drops the lock, in one write. */
  async finish(changes: Partial<ClaimRecord>): Promise<'done'> {
    const { [this.operation.key]: cleared, ...failures } = this.record.failures ?? {};
    await this.save({ ...changes, failures, operation: undefined });
    return 'done';
  }

  /** Drops the lock, so that other work is not held up. The operator shows the cause, and tries again later. */
  async fail(message: string): Promise<void> {
    const { key } = this.operation;
    const count = (this.record.failures?.[key]?.count ?? 0) + 1;
    await this.save({
      failures: { ...this.record.failures, [key]: { message, at: Date.now(), count } },
      operation: undefined,
    });
  }
}

/** What this turn knew is too old to act on. The next one reads everything again. */
export class TurnOver extends Error {}
