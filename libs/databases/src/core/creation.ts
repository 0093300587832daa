import { isDeepStrictEqual } from 'node:util';
import type { DatabaseClass } from '@chandler/apis';
import type { Settings } from '../model/database.ts';
import { planned } from '../model/errors.ts';
import { sameAccount, type Location } from '../model/names.ts';
import { servingOf, withResource, type ClaimRecord } from '../model/record.ts';
import { isLive, type Role } from '../model/resource.ts';
import { attemptOf, servingRole, type Situation } from '../model/situation.ts';
import { progressing, refused, save, step, type Plan, type Step } from '../model/step.ts';
import { normal } from '../model/verdict.ts';
import { adopt } from './adoption.ts';
import { consentsToStartEmpty } from './annotations.ts';
import { beginStep, resumeStep } from './begin.ts';
import { classRefusal, givenTags, newSettings, settingsAt, versionRefusal, withStorage } from './class-rules.ts';
import { notHolder, shouldHold } from './holder.ts';
import { consentToken, reportMissing } from './loss.ts';
import { marksOf, markSettings } from './ownership.ts';
import { authorityRefusal, backendAt, intendedLocation, placementRefusal } from './placement.ts';
import { writeStep } from './writes.ts';

/** Why AWS has no database for the claim, and whether it may have a new one. */
type Absence =
  | 'never-made'
  /** It had one, and a person has said to start empty, or what else is to follow. */
  | 'start-empty'
  | 'answered'
  | 'unanswered';

/** The plan when AWS has no database where the claim's would be. */
export function planAbsent(situation: Situation, location: Location): Plan {
  const { claim, record } = situation;
  const resource = servingOf(record);
  if (record && resource?.life.phase === 'deleting' && shouldHold(situation)) {
    const buried = withResource(record, {
      ...resource,
      life: { ...resource.life, phase: 'deleted', at: situation.now },
    });
    return progressing('Provisioning', 'The earlier database is gone', false, save('tombstone', buried));
  }

  const absence = absenceOf(situation, location);
  if (absence === 'unanswered') return planReport(location);
  return claim.spec.adopt ? planAdoption(situation) : planCreation(situation, absence);
}

function planReport(location: Location): Plan {
  const report = step('report-missing', 'read', (run) => reportMissing(location, run));
  return progressing('DatabaseMissing', `${location.identifier} is not in AWS`, false, report);
}

function absenceOf(situation: Situation, { identifier }: Location): Absence {
  const { claim, record, installation } = situation;
  const resource = servingOf(record);
  const token = consentToken(situation);
  const answered = installation.catalogue.features.some((feature) => feature.answersLoss?.(situation, token));

  // "Never made" and "vanished" look alike in AWS. The record tells them apart and, failing that, the status.
  const hadOne = isLive(resource) ? resource.life.served : claim.status?.location;
  if (!hadOne) return answered ? 'answered' : 'never-made';
  if (!shouldHold(situation)) return 'unanswered';
  if (claim.spec.adopt) return claim.spec.adopt.identifier === identifier ? 'unanswered' : 'answered';
  if (consentsToStartEmpty(situation, token)) return 'start-empty';
  return answered ? 'answered' : 'unanswered';
}

/** Runs `then` only where this cluster may give the claim a database. */
function admitted(situation: Situation, then: (databaseClass: DatabaseClass, location: Location) => Plan): Plan {
  const { claim, databaseClass, installation } = situation;
  if (!shouldHold(situation)) return refused(notHolder(situation), false);
  const location = intendedLocation(situation);
  if (!databaseClass || !location) return refused(placementRefusal(situation), false);
  const refusal =
    classRefusal(situation) ??
    versionRefusal(claim, databaseClass) ??
    backendAt(situation, location).refusal?.(claim) ??
    authorityRefusal(situation, location) ??
    installation.catalogue.features.map((feature) => feature.admit?.(situation, databaseClass, location)).find(Boolean);
  return refusal ? refused(refusal, false) : then(databaseClass, location);
}

export function planAdoption(situation: Situation): Plan {
  return admitted(situation, (_, location) => {
    const says = `adopt ${location.identifier}; from then on, deleting the claim deletes it`;
    const adoption = step('adopt', 'create', (run) => adopt(location, run), { says });
    return (
      whileCreateInFlight(situation) ?? progressing('Provisioning', `Adopting ${location.identifier}`, false, adoption)
    );
  });
}

function planCreation(situation: Situation, absence: Exclude<Absence, 'unanswered'>): Plan {
  const { claim, record, installation } = situation;
  return admitted(situation, (databaseClass, location) => {
    const provisioning = (next: Step): Plan =>
      progressing('Provisioning', `Creating ${location.identifier}`, false, next);
    const resource = servingOf(record);
    if (!record || resource?.life.phase !== 'creating') {
      return provisioning(beginStep(situation, location, absence));
    }

    // Nothing exists yet, so the record follows the claim and the class.
    if (installation.catalogue.features.some((feature) => feature.changedMind?.(situation, resource, location))) {
      const inFlight = whileCreateInFlight(situation);
      if (inFlight) return inFlight;
      // Another source takes the place of the first in one write, so that no other claim gets its quota in between.
      if (absence === 'answered') return provisioning(beginStep(situation, location, absence));
      if (!claim.status?.location) {
        return provisioning(save('tombstone', withResource(record, { ...resource, life: { phase: 'deleted' } })));
      }
      // The claim has lost a database, and keeps that one's quota until a person says what is to follow.
      return consentsToStartEmpty(situation, consentToken(situation))
        ? provisioning(beginStep(situation, location, 'start-empty'))
        : planReport(resource.location);
    }
    if (!sameAccount(resource.location, location) || resource.location.backend !== location.backend) {
      return whileCreateInFlight(situation) ?? provisioning(resumeStep(location));
    }
    const { subnetGroup, deletionPolicy = 'Delete' } = databaseClass.spec;
    // A restore is as large as its source.
    const least = resource.origin.kind === 'restoring' ? resource.storageGB : 0;
    const current =
      resource.storageGB === Math.max(claim.spec.storageGB, least) &&
      resource.subnetGroup === subnetGroup &&
      record.deletionPolicy === deletionPolicy &&
      isDeepStrictEqual(record.classTags, givenTags(situation));
    if (!current) return provisioning(resumeStep(location));

    const backend = backendAt(situation, location);
    const usual = newSettings(backend, withStorage(claim, resource.storageGB), databaseClass);
    const { version } =
      resource.origin.kind === 'restoring' && backend.traits.restoreInherits ? resource.origin : usual;
    const settings = { ...usual, ...settingsAt(situation, resource, version) };
    return provisioning(createStep(situation, record, record.serving, { settings, kmsKey: databaseClass.spec.kmsKey }));
  });
}

/** Has AWS make a resource that the record already describes. */
export function createStep(
  situation: Situation,
  record: ClaimRecord,
  role: Role,
  { settings, kmsKey }: { settings: Settings; kmsKey?: string },
): Step {
  const { location, master, databaseName, subnetGroup, origin, follows } = planned(record.resources[role]);
  const { identifier, engine, region } = location;
  const marks = marksOf(situation.id, record, role);
  const creation = {
    identifier,
    engine,
    username: master.username,
    database: databaseName,
    subnetGroup,
    kmsKey,
    settings: { ...settings, ...markSettings(backendAt(situation, location), marks) },
    tags: { ...record.classTags, ...marks.tags },
    from: origin.kind === 'restoring' ? origin.from : undefined,
    replicaOf: follows && record.resources[follows]?.location.identifier,
  };
  const notice = normal('Creating', `Creating ${identifier} in ${region}`);
  const trustsListing = attemptOf(situation, 'begin', role) === 'done';
  return writeStep('create', 'create', { do: 'create', creation }, { role, trustsListing, notice });
}

/** Leaving a location while a create may still land there would orphan that database. */
export function whileCreateInFlight(situation: Situation, role: Role = servingRole(situation)): Plan | undefined {
  const resource = situation.record?.resources[role];
  if (resource?.life.phase !== 'creating' || !situation.createInFlight(role)) return undefined;
  const message = `Waiting to be sure that no earlier request to create ${resource.location.identifier} is still on its way`;
  return refused({ reason: 'CreateInFlight', message }, false);
}
