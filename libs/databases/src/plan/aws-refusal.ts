import type { AwsError } from '../aws/aws-error.ts';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import type { Refusal, Step } from './steps.ts';

/** AWS has changed how often a disk may grow, and has no code for it, so its wording is all there is to go by. */
const TOO_SOON = /can('|no)t currently|try again|optimiz|24[- ]hour|6 hours|six hours/i;

/** What AWS's "no" to a step means for the claim. Undefined for a passing fault. */
export function refusalFrom(error: AwsError, step: Step, database: Database | undefined): Refusal | undefined {
  const { fault, code, message } = error;
  if (fault === 'not-found') return { reason: 'RestoreRefused', message: `${message}; choose another source` };
  if (fault === 'passing' || fault === 'throttled') return undefined;
  const health = database && healthOf(database);
  const stuck = fault === 'busy' && (health?.advice !== undefined || health?.group === 'unknown');

  if (step.do === 'delete' && step.deletion.finalSnapshot && (stuck || code.includes('Snapshot'))) {
    return { reason: 'FinalSnapshotImpossible', message };
  }
  if (step.id === 'storage' && TOO_SOON.test(message)) return { reason: 'StorageChangeTooSoon', message, passes: true };
  if (stuck) return { reason: 'DatabaseUnhealthy', message: `${message}; ${health.advice ?? 'see its events in AWS'}` };
  if (fault === 'busy') return { reason: 'WaitingForAws', message, passes: true };
  return code.startsWith('InvalidParameter')
    ? { reason: 'AwsRejected', message: `${message}; correct the claim or its class` }
    : { reason: 'AwsRefused', message: `${message}; correct the class, or the account's quota or permissions` };
}
