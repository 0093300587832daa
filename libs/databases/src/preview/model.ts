import type { DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { classNameOf } from '@chandler/apis';
import { keyOf, type ObjectRef } from '@chandler/kube';
import type { Creation } from '../aws/provider.ts';
import { quotaRefusal } from '../desired/policy.ts';
import type { ClaimId } from '../identity/names.ts';
import { ownershipInTags } from '../identity/ownership.ts';
import type { Database } from '../observed/database.ts';
import type { RestoreSource } from '../plan/restore.ts';
import type { Situation } from '../plan/situation.ts';
import type { Refusal } from '../plan/steps.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { UNKNOWN } from './forecast.ts';

const THIS_CLUSTER = 'this';
export const DEFAULT_REGION = "the operator's region";

/** What Vault and AWS would hold for one claim. */
export interface Holding {
  record?: ClaimRecord;
  database?: Database;
  /** The last database, which its snapshots resemble. */
  former?: Database;
  /** Whether the automated backups of `former` went with it. */
  backupsGone?: boolean;
}

export type Trial = Situation & { attempts: Map<string, 'done' | Refusal> };

/** Stands in for Vault and AWS while the planner runs. */
export class Model {
  readonly #installation: string;
  readonly #holdings = new Map<string, Map<string, Holding>>();
  /** By the key of their DatabaseSnapshot. */
  readonly snapshots = new Map<string, { source: RestoreSource; of: Database; name: string }>();
  classes = new Map<string, DatabaseClass>();

  constructor(installation: string) {
    this.#installation = installation;
  }

  idOf({ namespace = '', name }: ObjectRef): ClaimId {
    return { installation: this.#installation, namespace, name };
  }

  holdingOf({ namespace = '', name }: ObjectRef): Holding {
    const neighbours = this.#holdings.get(namespace) ?? new Map<string, Holding>();
    const holding = neighbours.get(name) ?? {};
    this.#holdings.set(namespace, neighbours.set(name, holding));
    return holding;
  }

  situationOf(claim: DatabaseClaim, policy = this.classes.get(classNameOf(claim))): Trial {
    return {
      id: this.idOf(claim.metadata),
      claim,
      policy,
      record: this.holdingOf(claim.metadata).record,
      seen: undefined,
      attempts: new Map(),
      snapshotRequests: [],
      // Time stands still, so no schedule comes due.
      now: 1,
      pollMs: 0,
      cluster: THIS_CLUSTER,
      holderSetting: undefined,
      defaultRegion: DEFAULT_REGION,
      createInFlight: false,
      unique: UNKNOWN,
    };
  }

  quotaRefusal({ id, policy }: Situation, storageGB: number, growing: boolean): Refusal | undefined {
    if (!policy?.spec.quota) return undefined;
    const others = [...(this.#holdings.get(id.namespace) ?? [])].flatMap(([name, { record }]) =>
      name !== id.name && record?.state !== 'deleted' && record?.className === policy.metadata.name ? record : [],
    );
    return quotaRefusal(policy, { ...id, storageGB, growing }, others);
  }
}

/** The database as AWS reports it once it serves. */
export function databaseFrom(
  id: ClaimId,
  creation: Pick<Creation, 'identifier' | 'engine' | 'settings' | 'tags'>,
): Database {
  const { identifier, engine, settings, tags } = creation;
  return {
    identifier,
    engine,
    settings,
    tags,
    arn: UNKNOWN,
    resourceId: keyOf(id),
    status: 'available',
    endpoint: { host: UNKNOWN, port: 0 },
    username: UNKNOWN,
    pending: {},
    otherPending: [],
    passwordPending: false,
    ownership: ownershipInTags(tags),
  };
}
