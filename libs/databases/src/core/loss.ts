import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import type { Snapshot } from '../model/database.ts';
import { timestampOf } from '../model/intervals.ts';
import type { Location } from '../model/names.ts';
import { servingOf } from '../model/record.ts';
import type { Run } from '../model/run.ts';
import type { Situation } from '../model/situation.ts';
import type { Refusal } from '../model/verdict.ts';
import { keeperOf } from './placement.ts';

const SNAPSHOTS_SHOWN = 5;

/** What an annotation must name to say what follows a database that has vanished. */
export function consentToken({ claim, record }: Situation): string {
  return servingOf(record)?.incarnation ?? String(claim.metadata.uid);
}

export async function reportMissing(location: Location, run: Run): Promise<Refusal> {
  const snapshots = await snapshotsAt(location, run);
  const listed = snapshots.length > 0 ? `Its snapshots: ${listSnapshots(snapshots)}` : 'It has no snapshots';
  const facts = `${location.identifier} is gone from ${keeperOf(run.situation, location)}, and is not replaced unasked. ${listed}`;
  return askForConsent(run.situation, 'DatabaseMissing', facts, consentToken(run.situation));
}

export function askForConsent({ claim }: Situation, reason: Refusal['reason'], facts: string, token: string): Refusal {
  const { adopt, restoreFrom } = claim.spec;
  const restore = restoreFrom
    ? `To restore, change spec.restoreFrom, or confirm it with the annotation ${CLAIM_ANNOTATIONS.restore}=${token}`
    : 'To restore, set spec.restoreFrom, for example to {awsSnapshot: <name>}';
  const empty = `to start empty, annotate the claim with ${CLAIM_ANNOTATIONS.startEmpty}=${token}`;
  const message = `${facts}. ${restore}; ${empty}${adopt ? ' (either way, first remove spec.adopt)' : ''}`;
  return { reason, message, consentToken: token };
}

/** Newest first. One that is still being taken has no time yet. */
export async function snapshotsAt(location: Location, { ports, signal }: Run): Promise<Snapshot[]> {
  const snapshots = await ports.cloud.siteOf(location).provider.snapshots.of(location.identifier, signal);
  const timeOf = ({ takenAt }: Snapshot): number => takenAt?.getTime() ?? Number.MAX_SAFE_INTEGER;
  return snapshots.sort((a, b) => timeOf(b) - timeOf(a) || a.name.localeCompare(b.name));
}

export function listSnapshots(snapshots: Snapshot[]): string {
  const names = snapshots
    .slice(0, SNAPSHOTS_SHOWN)
    .map(({ name, takenAt }) => `${name} (${timestampOf(takenAt?.getTime()) ?? 'being taken'})`);
  return names.join(', ') + (snapshots.length > names.length ? ` and ${snapshots.length - names.length} older` : '');
}
