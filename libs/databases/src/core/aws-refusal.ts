import type { AwsError } from '../model/aws-error.ts';
import type { Database } from '../model/database.ts';
import { changesDisk } from '../model/disks.ts';
import { healthOf } from '../model/health.ts';
import type { Write } from '../model/step.ts';
import type { Refusal } from '../model/verdict.ts';

/** AWS has changed how often a disk may grow, and has no code for it, so its wording is all there is to go by. */
const TOO_SOON = /can('|no)t currently|try again|optimiz|24[- ]hour|6 hours|six hours/i;

/** What AWS's "no" to a write means for the claim. Undefined for a transient fault. */
export function refusalFrom(error: AwsError, write: Write, database: Database | undefined): Refusal | undefined {
  const { fault, code, message } = error;
  if (fault === 'not-found') return { reason: 'RestoreRefused', message: `${message}; choose another source` };
  if (fault === 'transient' || fault === 'throttled') return undefined;
  const health = database && healthOf(database);
  const stuck = fault === 'busy' && (health?.advice !== undefined || health?.group === 'unknown');

  // AWS can go on refusing for five minutes after it has shown the protection as lifted.
  if (write.do === 'delete' && code.startsWith('InvalidParameter') && /protect/i.test(message)) {
    return { reason: 'WaitingForAws', message };
  }
  if (write.do === 'delete' && write.deletion.finalSnapshot && (stuck || code.includes('Snapshot'))) {
    return { reason: 'FinalSnapshotImpossible', message };
  }
  const grows = write.do === 'modify' && changesDisk(write.settings);
  if (grows && TOO_SOON.test(message)) return { reason: 'StorageChangeTooSoon', message };
  if (stuck) return { reason: 'DatabaseUnhealthy', message: `${message}; ${health.advice ?? 'see its events in AWS'}` };
  if (fault === 'busy') return { reason: 'WaitingForAws', message };
  return code.startsWith('InvalidParameter')
    ? { reason: 'AwsRejected', message: `${message}; correct the claim or its class` }
    : { reason: 'AwsRefused', message: `${message}; correct the class, or the account's quota or permissions` };
}
