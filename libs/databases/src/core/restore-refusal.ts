import type { AwsError } from '../model/aws-error.ts';
import type { Location } from '../model/names.ts';
import type { Source } from '../model/resource.ts';
import type { Run } from '../model/run.ts';
import type { Refusal } from '../model/verdict.ts';

/** Automated backups trail the database by about five minutes, and by more when it is busy. */
const BACKUP_LAG_MS = 30 * 60_000;

/** What AWS's "no" to a restore from automated backups means, if it is about those backups. */
export async function restoreRefusal(
  { code, message }: AwsError,
  from: Source | undefined,
  location: Location,
  { situation, ports }: Run,
): Promise<Refusal | undefined> {
  if (!from || 'snapshot' in from) return undefined;
  const refused = (advice: string): Refusal => ({ reason: 'RestoreRefused', message: `${message}; ${advice}` });
  if (/AutomatedBackupNotFound|PointInTimeRestoreNotEnabled/.test(code))
    return refused('AWS has no automated backups of that database, so restore one of its snapshots');
  const { time, resourceId, copyArn } = from;
  if (!time || !/^Invalid(Parameter|Restore)/.test(code)) return undefined;

  // AWS gives one code for a time that is too early and for one that its backups have yet to reach.
  const listing = await ports.cloud.siteOf(location).inventory.databases();
  const source = listing.markedFor(situation.id.installation).find((each) => each.resourceId === resourceId);
  const reached = Math.max((copyArn ? undefined : source?.restorableUntil) ?? 0, situation.now - BACKUP_LAG_MS);
  if (Date.parse(time) >= reached)
    return { reason: 'WaitingForAws', message: `Waiting for the automated backups to reach ${time}` };
  return /\btime\b|RestoreTime/i.test(message) ? refused('choose a later time, or a snapshot') : undefined;
}
