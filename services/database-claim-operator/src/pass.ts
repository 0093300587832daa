import { classNameOf, DatabaseClass, DatabaseSnapshot, type DatabaseClaim } from '@chandler/apis';
import type { Context } from '@chandler/controller';
import {
  locationOf,
  newToken,
  type ClaimRecord,
  type Database,
  type Location,
  type Refusal,
  type Site,
  type Situation,
} from '@chandler/databases';
import { keyOf, type Namespace, type Secret } from '@chandler/kube';
import type { Services } from './services.ts';

export type ClaimContext = Context<typeof Secret, typeof DatabaseClass | typeof DatabaseSnapshot, typeof Namespace>;

/** One reconcile of one claim: the planner's situation, kept true as steps change Vault and AWS. */
export class Pass {
  readonly context: ClaimContext;
  readonly services: Services;
  readonly situation: Situation & { attempts: Map<string, 'done' | Refusal> };
  #version: number;

  private constructor(context: ClaimContext, services: Services, situation: Pass['situation'], version: number) {
    this.context = context;
    this.services = services;
    this.situation = situation;
    this.#version = version;
  }

  /** Every pass starts from Vault's own record, because another cluster may have taken the database over. */
  static async begin(claim: DatabaseClaim, context: ClaimContext, services: Services): Promise<Pass> {
    const { installation, holder: holderSetting, defaultRegion, pollMs } = services.config;
    const id = { installation, namespace: claim.metadata.namespace ?? '', name: claim.metadata.name };
    const cluster = await services.clusterId(context);
    const { record, version } = await services.records.read(id);
    const situation = {
      id,
      claim,
      policy: context.cached(DatabaseClass, { name: classNameOf(claim) }),
      record,
      seen: undefined,
      attempts: new Map<string, 'done' | Refusal>(),
      snapshotRequests: context
        .cachedBy(DatabaseSnapshot, keyOf(id))
        .flatMap(({ metadata, status }) =>
          status?.snapshotName ? { uid: metadata.uid, name: status.snapshotName } : [],
        ),
      now: Date.now(),
      pollMs,
      cluster,
      holderSetting,
      defaultRegion,
      createInFlight: services.past.createInFlight(id),
      unique: newToken(),
    };
    return new Pass(context, services, situation, version);
  }

  /** Replaces the record by check-and-set. */
  async save(record: ClaimRecord): Promise<void> {
    const { situation, services } = this;
    const [previous, before] = [situation.record, locationOf(situation)];
    this.context.signal.throwIfAborted();
    try {
      this.#version = (await services.records.write(situation.id, record, this.#version)).version;
    } finally {
      // Also when the reply is lost: the write may have happened.
      const frees = previous && (record.state === 'deleted' || record.storageGB < previous.storageGB);
      if (frees) services.quota.freed(situation.id.namespace);
    }
    situation.record = record;

    const after = locationOf(situation);
    const parts = ['engine', 'region', 'roleArn', 'identifier'] as const;
    if (parts.some((part) => before?.[part] !== after?.[part])) {
      situation.seen = undefined;
      situation.attempts.delete('look');
      situation.attempts.delete('confirm');
    }
  }

  siteOf(location: Location): Site {
    return this.services.follow(this.situation.id, location);
  }

  /** Takes AWS's own word about the database, from a read by id or the reply to a write. */
  learn(location: Location, database: Database | undefined, how?: { wrote: boolean }): void {
    this.siteOf(location).inventory.learn(location.identifier, database, how);
    if (database) this.services.cloud.noteArn(location, database.arn);
    this.situation.seen = { database, confirmed: true };
  }
}

/** For what the planner guarantees to be there whenever it asks for a certain step. */
export function planned<T>(value: T | undefined): T {
  if (value === undefined) throw new TypeError('the planner asked for a step that the situation does not allow');
  return value;
}
