import type { DatabaseClaim } from '@chandler/apis';
import { accountOfArn, type Account, type Location } from '../identity/names.ts';
import { passwordHistory, type ClaimRecord } from '../vault/record.ts';
import { consentsToRestore } from './annotations.ts';
import type { Situation } from './situation.ts';
import type { Refusal } from './steps.ts';

export interface RestoreSource extends Omit<Location, 'identifier'> {
  from: NonNullable<ClaimRecord['restore']>;
  storageGB: number;
}

export function restoreKeyOf({ spec }: DatabaseClaim): string | undefined {
  return spec.restoreFrom && JSON.stringify(Object.entries(spec.restoreFrom).sort());
}

/** Whether `restoreFrom` was written for this loss, rather than left in Git since an earlier restore. */
export function restoreAnswers({ id, claim, record }: Situation, loss: string): boolean {
  const { restoreFrom } = claim.spec;
  if (!restoreFrom || !record) return restoreFrom !== undefined && consentsToRestore(claim, loss);
  // Its own final snapshot is always the very data that went.
  const ownLatest = restoreFrom.finalSnapshotOf === id.name && record.state === 'deleted' && !!record.finalSnapshot;
  return ownLatest || restoreKeyOf(claim) !== record.restoreSpent || consentsToRestore(claim, loss);
}

export function restoreRefusal(cause: string, advice = 'correct spec.restoreFrom'): Refusal {
  return { reason: 'RestoreRefused', message: `${cause}; ${advice}` };
}

export function finalSnapshotSource(name: string, record: ClaimRecord | undefined): RestoreSource | Refusal {
  if (record?.state === 'deleting' && record.finalSnapshot) {
    return { reason: 'Provisioning', message: `Waiting for the final snapshot of ${name}`, passes: true };
  }
  const snapshot = passwordHistory(record).findLast((earlier) => earlier.finalSnapshot)?.finalSnapshot;
  if (!record || !snapshot) return restoreRefusal(`no deleted claim ${name} in this namespace left a final snapshot`);
  return sourceIn(record, { snapshot });
}

/** By resource id, which also finds the retained backups of a database that is gone, and never a namesake. */
export function pointInTimeSource(
  name: string,
  time: string | undefined,
  record: ClaimRecord | undefined,
): RestoreSource | Refusal {
  const resourceId = passwordHistory(record).findLast((earlier) => earlier.resourceId)?.resourceId;
  if (!record || !resourceId) return restoreRefusal(`no claim ${name} in this namespace has had a database`);
  return sourceIn(record, { resourceId, time });
}

export function sourceIn(
  { engine, region, roleArn, storageGB }: Omit<RestoreSource, 'from'>,
  from: RestoreSource['from'],
): RestoreSource {
  return { engine, region, roleArn, storageGB, from };
}

/** AWS restores only within one engine, account and region. */
export function sourceRefusal(source: RestoreSource, target: Location): Refusal | undefined {
  if (source.engine !== target.engine) return restoreRefusal(`the source is ${source.engine}, not ${target.engine}`);
  const place = ({ region, roleArn }: Account): string =>
    `${region} of ${roleArn ? `account ${String(accountOfArn(roleArn))}` : "the operator's own account"}`;
  if (place(source) === place(target)) return undefined;
  return restoreRefusal(
    `the source is in ${place(source)}, but the class makes databases in ${place(target)}`,
    'use a class there',
  );
}
