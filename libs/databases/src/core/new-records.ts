import { classNameOf } from '@chandler/apis';
import type { Database } from '../model/database.ts';
import { planned } from '../model/errors.ts';
import { newPassword, type Location } from '../model/names.ts';
import type { ClaimRecord } from '../model/record.ts';
import type { Resource, Served } from '../model/resource.ts';
import { servingRole, type Situation } from '../model/situation.ts';
import type { Refusal } from '../model/verdict.ts';
import { givenTags } from './class-rules.ts';
import { historyOf } from './history.ts';
import { holdingFor } from './holder.ts';
import { backendAt } from './placement.ts';

/** A database that is about to be created. */
export function newResource(situation: Situation, location: Location): Resource {
  const { claim, databaseClass, unique } = situation;
  const backend = backendAt(situation, location);
  return {
    location,
    incarnation: unique,
    life: { phase: 'creating' },
    origin: { kind: 'empty' },
    master: { phase: 'set', username: backend.masterUser, password: newPassword() },
    subnetGroup: databaseClass?.spec.subnetGroup,
    databaseName: backend.databaseNameFor(claim),
    storageGB: claim.spec.storageGB,
    features: {},
  };
}

/** A record in which `resource` serves. The database that it replaces goes into the history. */
export function newRecord(situation: Situation, vault: string, resource: Resource): ClaimRecord {
  const { claim, databaseClass, record: previous } = situation;
  const serving = servingRole(situation);
  const { deletionPolicy = 'Delete' } = databaseClass?.spec ?? {};
  return {
    format: 2,
    vault,
    ...holdingFor(situation),
    environment: claim.spec.environment,
    className: classNameOf(claim),
    deletionPolicy: databaseClass ? deletionPolicy : (previous?.deletionPolicy ?? 'Retain'),
    deletionDelay: databaseClass ? databaseClass.spec.deletionDelay : previous?.deletionDelay,
    classTags: givenTags(situation),
    resources: { ...previous?.resources, [serving]: resource },
    serving,
    switches: previous?.switches,
    unansweredDeletes: previous?.unansweredDeletes,
    history: historyOf(situation, previous),
    jobs: {},
    failures: {},
  };
}

export function servedBy({ resourceId, arn, endpoint }: Database, at: number): Served {
  return { at, resourceId, arn, endpoint: planned(endpoint) };
}

/** A database that this cluster recovers or adopts. Without a working `password`, a reset is due. */
export function existingResource(
  situation: Situation,
  database: Database,
  { location, password }: { location: Location; password: string | undefined },
): Resource {
  const { claim, databaseClass, now, unique } = situation;
  const { username, subnetGroup, settings, ownership } = database;
  const backend = backendAt(situation, location);
  // Only Chandler makes databases on a shared server, where their names have another form.
  const adopted = !backend.shared && (claim.spec.adopt !== undefined || !location.identifier.startsWith('ch-'));
  return {
    location,
    incarnation: ownership.incarnation ?? unique,
    life: { phase: 'serving', served: servedBy(database, now) },
    origin: { kind: 'found' },
    adopted: adopted ? { protected: settings.deletionProtection === true } : undefined,
    master: { phase: password ? 'set' : 'reset-due', username, password: password ?? newPassword() },
    subnetGroup: subnetGroup === 'default' && !databaseClass?.spec.subnetGroup ? undefined : subnetGroup,
    databaseName: backend.databaseNameFor(claim, database),
    storageGB: Math.min(claim.spec.storageGB, Math.floor(backend.capacityGB(settings) ?? Infinity)),
    features: {},
  };
}

/** The record of such a database. This cluster holds it, and knows of no tags that a class gave it. */
export function recordOfExisting(
  situation: Situation,
  vault: string,
  resource: Resource,
  { ownership }: Database,
): ClaimRecord {
  const { cluster } = situation.installation;
  const record = newRecord(situation, vault, resource);
  const formerHolders = new Set([...record.formerHolders, record.holder, ownership.holder ?? cluster]);
  formerHolders.delete(cluster);
  const classTags = situation.record?.classTags ?? {};
  return { ...record, classTags, holder: cluster, formerHolders: [...formerHolders] };
}

export function engineRefusal({ claim }: Situation, { identifier, engine }: Database): Refusal | undefined {
  if (engine === claim.spec.engine) return undefined;
  const message = `${identifier} runs ${engine}, not ${claim.spec.engine}; re-create the claim with that engine, or give it another name`;
  return { reason: 'DatabaseMismatch', message };
}
