import { classNameOf, type DatabaseClaim } from '@chandler/apis';
import { usableMemoryGB } from '../desired/node-types.ts';
import { identifierFor, newPassword, type Location } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import { passwordHistory, type ClaimRecord } from '../vault/record.ts';
import { holdingFor } from './holder.ts';
import { restoreKeyOf } from './restore.ts';
import type { Situation } from './situation.ts';
import type { Refusal } from './steps.ts';

/** Neither is a reserved word in any engine. */
const MASTER_USER = 'chandler';
const DEFAULT_DATABASE = 'app';

/** The record of a database that is about to be created. */
export function newRecord(
  situation: Situation,
  { location, ...given }: { location: Location } & Pick<ClaimRecord, 'vault' | 'password' | 'incarnation'>,
): ClaimRecord {
  const { claim, policy, record: previous } = situation;
  const { engine, environment, storageGB, databaseName = DEFAULT_DATABASE } = claim.spec;
  return {
    format: 1,
    state: 'creating',
    ...given,
    engine,
    environment,
    className: classNameOf(claim),
    region: location.region,
    roleArn: location.roleArn,
    identifier: location.identifier,
    subnetGroup: policy?.spec.subnetGroup,
    ...(engine === 'redis' ? { username: 'default' } : { username: MASTER_USER, database: databaseName }),
    storageGB,
    deletionPolicy: policy ? (policy.spec.deletionPolicy ?? 'Delete') : (previous?.deletionPolicy ?? 'Retain'),
    classTags: policy?.spec.tags ?? {},
    ...holdingFor(situation),
    earlier: passwordHistory(previous),
    restoreSpent: restoreKeyOf(claim),
  };
}

/** The record of a database that this cluster recovers or adopts. Without a working `password`, a reset is due. */
export function recordOfExisting(
  situation: Situation,
  database: Database,
  { location, vault, password }: { location: Location; vault: string; password: string | undefined },
): ClaimRecord {
  const { id, claim, policy, record: previous, cluster, unique } = situation;
  const { resourceId, arn, endpoint, username, subnetGroup, settings, ownership } = database;
  const incarnation = ownership.incarnation ?? unique;
  const base = newRecord(situation, { location, vault, password: password ?? newPassword(), incarnation });
  const capacity = settings.storageGB ?? usableMemoryGB(settings.instanceClass) ?? Infinity;
  const formerHolders = new Set([...base.formerHolders, base.holder, ownership.holder ?? cluster]);
  formerHolders.delete(cluster);
  return {
    ...base,
    state: 'created',
    servedAt: situation.now,
    adopted: claim.spec.adopt !== undefined || location.identifier !== identifierFor(id, location.engine),
    subnetGroup: subnetGroup === 'default' && !policy?.spec.subnetGroup ? undefined : subnetGroup,
    resourceId,
    arn,
    endpoint,
    username,
    database: sqlDatabaseOf(claim, database),
    reset: password ? undefined : 'due',
    storageGB: Math.min(claim.spec.storageGB, Math.floor(capacity)),
    classTags: previous?.classTags ?? {},
    holder: cluster,
    formerHolders: [...formerHolders],
  };
}

/** The database to connect to in an instance that we did not just make. */
export function sqlDatabaseOf({ spec }: DatabaseClaim, { databaseName }: Database): string | undefined {
  return spec.databaseName ?? databaseName ?? (spec.engine === 'postgres' ? 'postgres' : undefined);
}

export function engineRefusal({ spec }: DatabaseClaim, { identifier, engine }: Database): Refusal | undefined {
  if (engine === spec.engine) return undefined;
  const message = `${identifier} runs ${engine}, not ${spec.engine}; re-create the claim with that engine, or give it another name`;
  return { reason: 'DatabaseMismatch', message };
}
