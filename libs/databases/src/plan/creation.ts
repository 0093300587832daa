import { isDeepStrictEqual } from 'node:util';
import type { DatabaseClass } from '@chandler/apis';
import { desiredSettings } from '../desired/desired.ts';
import { classRefusal, memoryRefusal, versionRefusal } from '../desired/policy.ts';
import { sameAccount, type Location } from '../identity/names.ts';
import { ownershipDescription, ownershipTags } from '../identity/ownership.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { consentsToStartEmpty } from './annotations.ts';
import { holdingFor, notHolderMessage } from './holder.ts';
import { restoreAnswers, restoreKeyOf } from './restore.ts';
import { intendedLocation, type Situation } from './situation.ts';
import { progressing, refused, safe, save, type Plan, type Refusal, type Step } from './steps.ts';

/** The plan when AWS has no database where the claim's would be. */
export function planAbsent(situation: Situation, location: Location): Plan {
  const { claim, record, cluster } = situation;
  const { adopt } = claim.spec;
  const holds = holdingFor(situation).holder === cluster;

  if (holds && record?.state === 'deleting') {
    const step = save('tombstone', { ...record, state: 'deleted' });
    return progressing('Provisioning', 'The earlier database is gone', false, step);
  }
  // "Never made" and "vanished" look alike in AWS. The record tells them apart and, failing that, the status.
  const unmade = record && record.state !== 'deleted' ? record.resourceId === undefined : !claim.status?.location;
  const adoptsAnother = adopt !== undefined && adopt.identifier !== location.identifier;
  const loss = lossOf(situation);
  const startsEmpty = !unmade && !adopt && consentsToStartEmpty(claim, loss);
  const answered = startsEmpty || restoreAnswers(situation, loss);
  if (!unmade && !(holds && (adoptsAnother || answered))) {
    const step = safe('report-missing', { do: 'report-missing', location });
    return progressing('DatabaseMissing', `${location.identifier} is not in AWS`, false, step);
  }
  return adopt ? planAdoption(situation) : planCreation(situation, { startsEmpty, answered });
}

/** What `start-empty` must name when a database has vanished. */
export function lossOf({ claim, record }: Situation): string {
  return record?.incarnation ?? String(claim.metadata.uid);
}

/** Why no place can be found for a new database. */
export function placementRefusal({ claim, policy }: Situation): Refusal {
  const message = 'neither the class nor the operator names an AWS region; set spec.region in the class, or AWS_REGION';
  return classRefusal(claim, policy) ?? { reason: 'RegionNotSet', message };
}

/** Runs `then` only where this cluster may give the claim a database. */
function admitted(situation: Situation, then: (policy: DatabaseClass, location: Location) => Plan): Plan {
  const { claim, policy, cluster } = situation;
  if (holdingFor(situation).holder !== cluster) {
    return refused({ reason: 'NotHolder', message: notHolderMessage(situation), passes: true }, false);
  }
  const location = intendedLocation(situation);
  if (!policy || !location) return refused(placementRefusal(situation), false);
  const refusal = classRefusal(claim, policy) ?? versionRefusal(claim, policy) ?? memoryRefusal(claim);
  return refusal ? refused(refusal, false) : then(policy, location);
}

export function planAdoption(situation: Situation): Plan {
  return admitted(
    situation,
    (_, location) =>
      whileCreateInFlight(situation) ??
      progressing('Provisioning', `Adopting ${location.identifier}`, false, safe('adopt', { do: 'adopt', location })),
  );
}

/** `answered`: a person has said what is to follow the database that went. */
function planCreation(
  situation: Situation,
  { startsEmpty, answered }: Record<'startsEmpty' | 'answered', boolean>,
): Plan {
  const { claim, record } = situation;
  return admitted(situation, (policy, location) => {
    const provisioning = (step: Step): Plan =>
      progressing('Provisioning', `Creating ${location.identifier}`, false, step);
    if (record?.state !== 'creating') {
      const guarded = claim.spec.environment === 'production' || record?.environment === 'production';
      const restores = claim.spec.restoreFrom !== undefined && !startsEmpty;
      const begin = { do: 'begin', location, mayPassOverSnapshots: answered || !guarded, restores } as const;
      // A first create needs no read: if the listing was wrong, AWS says that the name is taken.
      return provisioning(safe('begin', begin, { trustsListing: !record && !answered }));
    }

    // Nothing exists yet, so the record follows the claim and the class. Another source means deciding afresh.
    if (restoreKeyOf(claim) !== record.restoreSpent || (record.restore && !sameAccount(record, location))) {
      return whileCreateInFlight(situation) ?? provisioning(save('tombstone', { ...record, state: 'deleted' }));
    }
    const begin = safe('begin', { do: 'begin', location, mayPassOverSnapshots: true, restores: false });
    if (!sameAccount(record, location)) return whileCreateInFlight(situation) ?? provisioning(begin);
    const { subnetGroup, deletionPolicy = 'Delete', tags = {} } = policy.spec;
    const outdated =
      (record.restore ? record.storageGB < claim.spec.storageGB : record.storageGB !== claim.spec.storageGB) ||
      record.subnetGroup !== subnetGroup ||
      record.deletionPolicy !== deletionPolicy ||
      !isDeepStrictEqual(record.classTags, tags);
    return provisioning(outdated ? begin : createStep(situation, policy, record));
  });
}

function createStep({ id, claim, attempts }: Situation, policy: DatabaseClass, record: ClaimRecord): Step {
  const { identifier, engine, username, database, subnetGroup, restore: from, storageGB } = record;
  const description = engine === 'redis' ? ownershipDescription(id, record) : undefined;
  const settings = { ...desiredSettings({ ...claim, spec: { ...claim.spec, storageGB } }, policy), description };
  const tags = { ...policy.spec.tags, ...ownershipTags(id, record) };
  const creation = {
    identifier,
    engine,
    username,
    database,
    subnetGroup,
    kmsKey: policy.spec.kmsKey,
    settings,
    tags,
    from,
  };
  const notice = { type: 'Normal', reason: 'Creating', message: `Creating ${identifier} in ${record.region}` } as const;
  return safe('create', { do: 'create', creation }, { trustsListing: attempts.get('begin') === 'done', notice });
}

/** Leaving a location while a create may still land there would orphan that database. */
export function whileCreateInFlight({ record, createInFlight }: Situation): Plan | undefined {
  if (record?.state !== 'creating' || !createInFlight) return undefined;
  const message = `Waiting to be sure that no earlier request to create ${record.identifier} is still on its way`;
  return refused({ reason: 'CreateInFlight', message, passes: true }, false);
}
