import type { DatabaseClaim } from '@chandler/apis';
import { desiredSettings, parameterGroupFor, usableCeiling } from '../desired/desired.ts';
import { usableMemoryGB } from '../desired/node-types.ts';
import { classRefusal, memoryRefusal } from '../desired/policy.ts';

import { sameAccount } from '../identity/names.ts';
import { ownershipDescription } from '../identity/ownership.ts';
import { withoutUnset, type Database, type Settings } from '../observed/database.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { intendedLocation, type Situation } from './situation.ts';
import type { Refusal, Step } from './steps.ts';
import { planUpgrade } from './upgrade.ts';

/** The settings that are ours to keep on an existing database, and the reason if part of the claim cannot be met. */
export function ownedSettings(
  situation: Situation,
  record: ClaimRecord,
  database: Database,
): { settings: Settings; steps: Step[]; refusal?: Refusal } {
  const { id, claim, policy } = situation;
  const redis = record.engine === 'redis';
  const always: Settings = redis
    ? { description: ownershipDescription(id, record) }
    : { deletionProtection: claim.spec.deletionProtection };

  // Without its class a database stays as it is, rather than falling back to defaults.
  const barred = classRefusal(claim, policy);
  if (barred || !policy) return { settings: always, steps: [], refusal: barred };

  // Growth that the quota has not admitted does not reach AWS.
  const storageGB = Math.min(claim.spec.storageGB, record.storageGB);
  const desired = desiredSettings({ ...claim, spec: { ...claim.spec, storageGB } }, policy);
  const upgrade = planUpgrade(claim, policy, record, database);
  const { version: running = '' } = database.settings;
  const settings: Settings = {
    ...desired,
    ...always,
    // The class's default version is for new databases only.
    version: upgrade.version,
    parameterGroup: parameterGroupFor(policy.spec, record.engine, upgrade.version ?? running),
    maxStorageGB: usableCeiling(desired.maxStorageGB, database.pending.storageGB ?? database.settings.storageGB ?? 0),
    ...(redis && { instanceClass: nodeTypeFloor(desired, storageGB, database) }),
  };

  // Security and parameter groups of another region, account or network mean nothing here.
  const intended = intendedLocation(situation);
  const atHome = intended && sameAccount(intended, record) && policy.spec.subnetGroup === record.subnetGroup;
  if (!atHome || record.adopted) settings.securityGroups = settings.parameterGroup = undefined;
  if (record.adopted) Object.assign(settings, sparingAdopted(claim, settings, database));

  return {
    settings: withoutUnset(settings),
    steps: upgrade.steps,
    refusal: upgrade.refusal ?? memoryRefusal(claim) ?? adoptionRefusal(claim, record),
  };
}

function adoptionRefusal({ spec }: DatabaseClaim, { identifier }: ClaimRecord): Refusal | undefined {
  if (!spec.adopt || spec.adopt.identifier === identifier) return undefined;
  const message = `the claim already has ${identifier}, so it cannot adopt ${spec.adopt.identifier}; remove spec.adopt`;
  return { reason: 'AdoptionRefused', message };
}

/** Memory is a floor like storage: a node that has enough, or that someone else chose, stays. */
function nodeTypeFloor(desired: Settings, storageGB: number, { settings, pending }: Database): string | undefined {
  const enough = (nodeType: string | undefined): boolean => (usableMemoryGB(nodeType) ?? Infinity) >= storageGB;
  if (pending.instanceClass) return enough(pending.instanceClass) ? pending.instanceClass : desired.instanceClass;
  return enough(settings.instanceClass) ? undefined : desired.instanceClass;
}

/** Adoption must not shrink a database, weaken it or cut its clients off just because a default differs. */
function sparingAdopted({ spec }: DatabaseClaim, settings: Settings, { settings: actual }: Database): Settings {
  return {
    instanceClass: spec.size || spec.engine === 'redis' ? settings.instanceClass : undefined,
    multiAZ: settings.multiAZ === true ? true : undefined,
    backupRetentionDays: Math.max(settings.backupRetentionDays ?? 0, actual.backupRetentionDays ?? 0),
    publiclyAccessible: undefined,
  };
}
