import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { StalledError } from '@chandler/controller';
import { accountOfArn, lossOf, type Location, type Refusal, type Snapshot } from '@chandler/databases';
import type { Pass } from '../pass.ts';

const SNAPSHOTS_SHOWN = 5;

export async function look(location: Location, pass: Pass): Promise<undefined> {
  const database = (await pass.siteOf(location).inventory.databases()).get(location.identifier);
  pass.situation.seen = { database, confirmed: false };
}

export async function confirm(location: Location, pass: Pass): Promise<undefined> {
  const { context, services, situation } = pass;
  const database = await pass.siteOf(location).provider.find(location.identifier, context.signal);

  // With the wrong credentials every database looks absent.
  const { record } = situation;
  const home = !database && record?.state !== 'deleted' && record?.arn ? accountOfArn(record.arn) : undefined;
  const reached = home && (await services.cloud.accountIdOf(location, context.signal));
  if (reached !== home) {
    const message = `${location.identifier} is in AWS account ${String(home)}, but the operator's credentials reach ${String(reached)}; give it the right ones`;
    throw new StalledError('WrongAccount', message);
  }
  pass.learn(location, database);
}

export async function reportMissing(location: Location, pass: Pass): Promise<Refusal> {
  const snapshots = await snapshotsOf(location, pass);
  const listed = snapshots.length > 0 ? `Its snapshots: ${listSnapshots(snapshots)}` : 'It has no snapshots';
  const choices = waysForward(lossOf(pass.situation), pass);
  const message = `${location.identifier} is gone from AWS, and is not replaced unasked. ${listed}. ${choices}`;
  return { reason: 'DatabaseMissing', message };
}

/** `loss` is the value that an annotation must have to count for this occasion. */
export function waysForward(loss: string, { situation }: Pass): string {
  const { adopt, restoreFrom } = situation.claim.spec;
  const restore = restoreFrom
    ? `To restore, change spec.restoreFrom, or confirm it with the annotation ${CLAIM_ANNOTATIONS.restore}=${loss}`
    : 'To restore, set spec.restoreFrom';
  return `${restore}; to start empty, annotate the claim with ${CLAIM_ANNOTATIONS.startEmpty}=${loss}${adopt ? ' (either way, first remove spec.adopt)' : ''}`;
}

/** Newest first. One that is still being taken has no time yet. */
export async function snapshotsOf(location: Location, { services, context }: Pass): Promise<Snapshot[]> {
  const snapshots = await services.cloud.siteOf(location).provider.snapshots.of(location.identifier, context.signal);
  const timeOf = ({ takenAt }: Snapshot): number => takenAt?.getTime() ?? Number.MAX_SAFE_INTEGER;
  return snapshots.sort((a, b) => timeOf(b) - timeOf(a) || a.name.localeCompare(b.name));
}

export function listSnapshots(snapshots: Snapshot[]): string {
  const names = snapshots.slice(0, SNAPSHOTS_SHOWN).map(({ name }) => name);
  return names.join(', ') + (snapshots.length > names.length ? ` and ${snapshots.length - names.length} older` : '');
}
