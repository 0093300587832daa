import type { DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { CLAIM_ANNOTATIONS, classNameOf } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import { desiredSettings } from '../desired/desired.ts';
import { identifierFor } from '../identity/names.ts';
import { ownershipDescription, ownershipTags } from '../identity/ownership.ts';
import { withoutUnset, type Settings } from '../observed/database.ts';
import { newRecord, sqlDatabaseOf } from '../plan/new-records.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { UNKNOWN } from './forecast.ts';
import { databaseFrom, DEFAULT_REGION, type Model } from './model.ts';

/** A class that sets nothing, so that the built-in defaults apply. */
export function plainClass(name: string): DatabaseClass {
  return { apiVersion: 'infra.platform.example.com/v1alpha1', kind: 'DatabaseClass', metadata: { name }, spec: {} };
}

/** Gives the claim the database that it and its class describe, corrected by whatever its status says. */
export function assumeDatabase(model: Model, claim: DatabaseClaim, given?: DatabaseClass): ClaimRecord {
  const policy = given ?? plainClass(classNameOf(claim));
  const situation = model.situationOf(claim, policy);
  const { id } = situation;
  const { spec, status = {}, metadata } = claim;
  const { engine, adopt } = spec;
  const { region = DEFAULT_REGION, roleArn } = policy.spec;
  const place = status.location ?? { region, roleArn, identifier: adopt?.identifier ?? identifierFor(id, engine) };
  const record = newRecord(situation, {
    location: { ...place, engine },
    vault: UNKNOWN,
    password: UNKNOWN,
    incarnation: UNKNOWN,
  });

  const redis = engine === 'redis';
  const reported = {
    version: status.version,
    instanceClass: status.instanceClass,
    storageGB: redis ? undefined : status.storageGB,
  };
  const description = redis ? ownershipDescription(id, record) : undefined;
  const settings = { ...desiredSettings(claim, policy), ...withoutUnset({ ...reported, description }) };
  const tags = { ...policy.spec.tags, ...ownershipTags(id, record) };
  const database = { ...databaseFrom(id, { ...record, settings, tags }), pending: pendingOf(claim) };

  const admitted = findCondition(claim, 'Stalled')?.reason === 'QuotaExceeded' ? status.storageGB : undefined;
  const serving: ClaimRecord = {
    ...record,
    state: 'created',
    adopted: adopt !== undefined,
    resourceId: database.resourceId,
    endpoint: database.endpoint,
    database: record.database ?? sqlDatabaseOf(claim, database),
    storageGB: Math.min(spec.storageGB, Math.floor(admitted ?? Infinity)),
    servedAt: situation.now,
    rotation: rotationOf(claim, policy, metadata.annotations?.[CLAIM_ANNOTATIONS.rotate]),
    upgrade: upgradeOf(claim, database.pending.version),
    ...(findCondition(claim, 'Holder')?.status === 'False' && { holder: 'another' }),
  };
  Object.assign(model.holdingOf(id), { record: serving, database });
  return serving;
}

/** A live claim that is waiting for a decision names in its status what it has lost. */
export function assumeLoss(model: Model, claim: DatabaseClaim): boolean {
  const { reason, message = '' } = findCondition(claim, 'Stalled') ?? {};
  const loss = /start-empty=([\w:.-]+)/.exec(message)?.[1];
  if (loss === undefined) return false;
  const record = assumeDatabase(model, claim, model.classes.get(classNameOf(claim)));
  const holding = model.holdingOf(claim.metadata);
  const lost: Partial<ClaimRecord> =
    reason === 'DatabaseMissing' ? { incarnation: loss } : { state: 'deleted', finalSnapshot: loss };
  Object.assign(holding, { record: { ...record, ...lost }, former: holding.database, database: undefined });
  return true;
}

function pendingOf({ status }: DatabaseClaim): Settings {
  const entries = (status?.pendingChanges ?? []).map((change) => {
    const [field = '', text = ''] = change.split(' ');
    const isText = field === 'version' || !/^(\d+|true|false)$/.test(text);
    return [field, isText ? text : (JSON.parse(text) as unknown)];
  });
  return Object.fromEntries(entries) as Settings;
}

function rotationOf({ spec }: DatabaseClaim, policy: DatabaseClass, request?: string): ClaimRecord['rotation'] {
  const rotates = request ?? spec.rotation?.every ?? (spec.adopt ? undefined : policy.spec.rotation?.every);
  return rotates === undefined ? undefined : { current: { username: UNKNOWN, password: UNKNOWN }, request };
}

function upgradeOf({ spec, status }: DatabaseClaim, to: string | undefined): ClaimRecord['upgrade'] {
  const [floor, from] = [spec.version, status?.version];
  return floor && from && to ? { floor, from, to, snapshot: UNKNOWN, snapshotted: true } : undefined;
}
