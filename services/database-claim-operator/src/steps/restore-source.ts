import {
  finalSnapshotSource,
  pointInTimeSource,
  restoreRefusal,
  sourceIn,
  sourceRefusal,
  type Location,
  type Refusal,
  type RestoreSource,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { snapshotsOf } from './observe.ts';

/** What `restoreFrom` means in AWS. Every way there leads through the claim's own namespace, so none reaches another's data. */
export async function restoreSource(location: Location, pass: Pass): Promise<RestoreSource | Refusal> {
  const source = await resolve(location, pass);
  return 'reason' in source ? source : (sourceRefusal(source, location) ?? source);
}

async function resolve(location: Location, pass: Pass): Promise<RestoreSource | Refusal> {
  const { id, claim, record: own } = pass.situation;
  const { records } = pass.services;
  const { snapshot, claim: other, time, finalSnapshotOf, awsSnapshot } = planned(claim.spec.restoreFrom);
  const sibling = (name: string): { namespace: string; name: string } => ({ namespace: id.namespace, name });

  if (other) return pointInTimeSource(other, time, (await records.read(sibling(other))).record);
  if (finalSnapshotOf)
    return finalSnapshotSource(finalSnapshotOf, (await records.read(sibling(finalSnapshotOf))).record);
  if (snapshot) {
    const { record } = await records.readSnapshot(sibling(snapshot));
    if (record?.state === 'taken') return sourceIn(record, { snapshot: record.name });
    if (record?.state !== 'requested') return restoreRefusal(`this namespace has no DatabaseSnapshot ${snapshot}`);
    return {
      reason: 'Provisioning',
      message: `Waiting for the DatabaseSnapshot ${snapshot} to be taken`,
      passes: true,
    };
  }

  const home = own?.resourceId === undefined ? { ...location, storageGB: claim.spec.storageGB } : own;
  const found = (await snapshotsOf(home, pass)).find(({ name }) => name === awsSnapshot);
  if (!found) return restoreRefusal(`${home.identifier} has no snapshot ${String(awsSnapshot)}`);
  return sourceIn(home, { snapshot: found.name });
}
