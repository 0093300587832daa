import { DatabaseClaim, type DatabaseSnapshot } from '@chandler/apis';
import { timestamp, type Context, type Outcome, type Released } from '@chandler/controller';
import { holdingFor, requestedSnapshotName, type Snapshot, type SnapshotRecord } from '@chandler/databases';
import { findCondition, type Namespace } from '@chandler/kube';
import { isDeepStrictEqual } from 'node:util';
import type { Services } from '../services.ts';

type SnapshotContext = Context<never, typeof DatabaseClaim, typeof Namespace>;
type Standing = Outcome<DatabaseSnapshot>;

const waiting = (reason: string, message: string, status: Standing['status']): Standing => ({
  state: 'progressing',
  reason,
  message,
  status,
  recheckMs: 'backoff',
});
const stalled = (reason: string, message: string): Standing => ({
  state: 'stalled',
  reason,
  message,
  status: { phase: 'Failed' },
  recheckMs: 'backoff',
});

/**
 * Finds the snapshot, or asks for it. Asking is the phase `Pending` with a name: the claim's controller then has a
 * worker take it, under the claim's lock.
 */
export async function reconcileSnapshot(
  object: DatabaseSnapshot,
  context: SnapshotContext,
  services: Services,
): Promise<Standing> {
  const { records, config } = services;
  const { claimName } = object.spec;
  const id = {
    installation: config.installation,
    namespace: object.metadata.namespace ?? '',
    name: object.metadata.name,
  };
  const stored = await records.readSnapshot(id);
  const record = stored.record?.state === 'deleted' ? undefined : stored.record;
  const found = record && (await find(record, context, services));

  if (record && found && record.claimName !== claimName) {
    return stalled(
      'SnapshotMismatch',
      `${record.name} was taken of the claim ${record.claimName}; give this one another name`,
    );
  }
  if (record && found) {
    const status = { snapshotName: record.name };
    if (found.status !== 'available') {
      return waiting('Creating', `AWS reports ${record.name} as ${found.status}`, { ...status, phase: 'Creating' });
    }
    if (record.state !== 'taken') await records.writeSnapshot(id, { ...record, state: 'taken' }, stored.version);
    const takenAt = found.takenAt && timestamp(found.takenAt);
    return {
      state: 'ready',
      reason: 'Available',
      message: `${record.name} is available`,
      status: { ...status, phase: 'Ready', takenAt },
    };
  }
  if (record?.state === 'taken') {
    return stalled(
      'SnapshotMissing',
      `${record.name} is gone from AWS. To take a new one, delete this object and apply it again`,
    );
  }

  const claimRef = { namespace: id.namespace, name: claimName };
  const claim = context.cached(DatabaseClaim, claimRef);
  const source = claim?.status?.location && (await records.read(claimRef)).record;
  if (!claim || !source || source.state !== 'created') {
    return waiting('WaitingForClaim', `The claim ${claimName} has no database yet`, {
      phase: 'Pending',
      snapshotName: undefined,
    });
  }
  const { engine, region, roleArn, identifier, storageGB } = source;
  const name = requestedSnapshotName(id, engine);
  const wanted: SnapshotRecord = {
    format: 1,
    state: 'requested',
    name,
    claimName,
    engine,
    region,
    ...(roleArn && { roleArn }),
    identifier,
    storageGB,
  };
  if (!isDeepStrictEqual(record, wanted)) await records.writeSnapshot(id, wanted, stored.version);
  const jobs = findCondition(claim, 'JobsHealthy');
  const message = jobs?.status === 'False' ? jobs.message : `Waiting for a worker to take ${name}`;
  return waiting('Pending', message, { phase: 'Pending', snapshotName: name });
}

/** Only the cluster that holds the claim's database deletes a snapshot, so that tearing down another is harmless. */
export async function finalizeSnapshot(
  object: DatabaseSnapshot,
  context: SnapshotContext,
  services: Services,
): Promise<Standing | Released> {
  const { records, cloud, config } = services;
  const released = { state: 'released' } as const;
  const ref = { namespace: object.metadata.namespace ?? '', name: object.metadata.name };
  const missing = findCondition(object, 'Stalled')?.reason === 'SnapshotMissing';
  if (object.spec.deletionPolicy === 'Retain' && !missing) return released;

  const { record, version } = await records.readSnapshot(ref);
  if (!record || record.state === 'deleted' || record.claimName !== object.spec.claimName) return released;
  const claimRef = { namespace: ref.namespace, name: record.claimName };
  const { record: source } = await records.read(claimRef);
  const cluster = await services.clusterId(context);
  const claim = context.cached(DatabaseClaim, claimRef);
  const holder = claim
    ? holdingFor({ claim, record: source, cluster, holderSetting: config.holder }).holder
    : source?.holder;
  if (source?.holder !== cluster || holder !== cluster) return released;

  const found = await find(record, context, services);
  if (found && object.spec.deletionPolicy === 'Retain') return released;
  if (found?.status === 'available' || found?.status === 'failed') {
    await cloud.siteOf(record).provider.snapshots.delete(record.name, context.signal);
  }
  const { task } = source.operation ?? {};
  if (found || (claim && task?.kind === 'snapshot' && task.name === record.name)) {
    return waiting('Deleting', `Deleting ${record.name}`, { phase: 'Deleting' });
  }
  await records.writeSnapshot(ref, { ...record, state: 'deleted' }, version);
  return released;
}

async function find(
  record: SnapshotRecord,
  { signal }: SnapshotContext,
  { cloud }: Services,
): Promise<Snapshot | undefined> {
  const found = await cloud.siteOf(record).provider.snapshots.find(record.name, signal);
  return found?.source === record.identifier ? found : undefined;
}
