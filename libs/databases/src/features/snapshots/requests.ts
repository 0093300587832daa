import { isDeepStrictEqual } from 'node:util';
import type { DatabaseClaim, DatabaseClass, DatabaseSnapshot } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import { shouldHold } from '../../core/holder.ts';
import { deleteInFlight, whileNoted } from '../../core/late-deletes.ts';
import { backendAt, withBackend } from '../../core/placement.ts';
import type { Snapshot } from '../../model/database.ts';
import { timestampOf } from '../../model/intervals.ts';
import type { ClaimId } from '../../model/names.ts';
import type { Ports } from '../../model/ports.ts';
import type { Snapshots } from '../../model/provider.ts';
import { servingOf, unlessDeleted } from '../../model/record.ts';
import type { Resource } from '../../model/resource.ts';
import { isShared, notOnSharedServer } from '../../model/servers.ts';
import type { Installation } from '../../model/situation.ts';
import type { SnapshotRecord } from '../../model/snapshot-record.ts';
import type { Refusal } from '../../model/verdict.ts';

export interface SnapshotRequest {
  object: DatabaseSnapshot;
  /** The claim that it names, if this cluster has it. */
  claim: DatabaseClaim | undefined;
  databaseClass: DatabaseClass | undefined;
  installation: Installation;
  ports: Ports;
  signal: AbortSignal;
}

/** How a DatabaseSnapshot stands. The reason says whether it is stalled. */
export interface SnapshotStanding extends Refusal {
  status: Pick<NonNullable<DatabaseSnapshot['status']>, 'phase' | 'snapshotName' | 'takenAt'>;
}

function idOf({ object: { metadata }, installation }: SnapshotRequest): ClaimId {
  return { installation: installation.name, namespace: metadata.namespace ?? '', name: metadata.name };
}

/**
 * Finds the snapshot, or asks for it. Asking is the phase `Pending` with a name: the claim's controller then has a
 * worker take it, under the claim's lock.
 */
export async function reconcileSnapshot(request: SnapshotRequest): Promise<SnapshotStanding> {
  const { records } = request.ports;
  const stored = await records.readSnapshot(idOf(request));
  const { name = '', unansweredDeleteUntil: until = 0 } = stored.record ?? {};
  if (until > request.ports.now())
    return { ...deleteInFlight(name, until), status: { phase: 'Pending', snapshotName: undefined } };
  const record = stored.record?.state === 'deleted' ? undefined : stored.record;
  const found = record && (await find(record, request));
  if (!record || !found) {
    if (record?.state !== 'taken') {
      const { namespace } = idOf(request);
      return request.ports.mutex.run(`snapshots ${namespace}`, () => ask(request, record, stored.version));
    }
    const message = `${record.name} is gone from AWS. To take a new one, delete this object and apply it again`;
    return { reason: 'SnapshotMissing', message, status: { phase: 'Failed' } };
  }

  const { name: snapshotName } = record;
  const other = await ofAnotherDatabase(record, request);
  if (other) {
    const message = `${snapshotName} was taken of ${other}. For a new snapshot, give this one another name; the old one can be restored without an object`;
    return { reason: 'SnapshotMismatch', message, status: { phase: 'Failed' } };
  }
  if (found.status !== 'available') {
    const message = `AWS reports ${snapshotName} as ${found.status}`;
    return { reason: 'Creating', message, status: { snapshotName, phase: 'Creating' } };
  }
  if (record.state !== 'taken')
    await records.writeSnapshot(idOf(request), { ...record, state: 'taken' }, stored.version);
  const status = { snapshotName, phase: 'Ready', takenAt: timestampOf(found.takenAt?.getTime()) } as const;
  return { reason: 'Available', message: `${snapshotName} is available`, status };
}

async function presentDatabase({ object, claim, ports }: SnapshotRequest): Promise<Resource | undefined> {
  const ref = { namespace: object.metadata.namespace ?? '', name: object.spec.claimName };
  return claim?.status?.location && servingOf(unlessDeleted((await ports.records.read(ref)).record));
}

/** A new object of an old name must not pass for a snapshot of today's data. A rebuilt cluster's objects are not new. */
async function ofAnotherDatabase(record: SnapshotRecord, request: SnapshotRequest): Promise<string | undefined> {
  const { object, installation } = request;
  const sameClaim = record.claimName === object.spec.claimName;
  const reapplied = record.askedBy?.cluster === installation.cluster && record.askedBy.uid !== object.metadata.uid;
  if (object.status?.phase === 'Ready' || (sameClaim && !reapplied)) return undefined;
  const present = await presentDatabase(request);
  if (sameClaim) {
    const same = !present?.life.served || present.life.served.resourceId === record.resourceId;
    return same ? undefined : `an earlier database of ${record.claimName}`;
  }
  // The claim may have been renamed.
  return present?.location.identifier === record.identifier ? undefined : `the claim ${record.claimName}`;
}

async function quotaRefusal(request: SnapshotRequest): Promise<Refusal | undefined> {
  const { databaseClass, ports } = request;
  const id = idOf(request);
  const limit = databaseClass?.spec.quota?.snapshots;
  if (limit === undefined) return undefined;
  let count = 0;
  for (const name of await ports.records.namesIn('snapshots', id.namespace)) {
    const { record } = await ports.records.readSnapshot({ ...id, name });
    if (record && record.state !== 'deleted') count++;
  }
  if (count < limit) return undefined;
  const message = `${id.namespace} has ${count} of the ${limit} snapshots allowed by class ${String(databaseClass?.metadata.name)}; delete one with deletionPolicy: Delete, or ask for more`;
  return { reason: 'QuotaExceeded', message };
}

async function ask(
  request: SnapshotRequest,
  record: SnapshotRecord | undefined,
  version: number,
): Promise<SnapshotStanding> {
  const { object, claim, ports } = request;
  const { claimName } = object.spec;
  const id = idOf(request);
  const source = await presentDatabase(request);
  if (!claim || source?.life.phase !== 'serving') {
    const message = `The claim ${claimName} has no database yet`;
    return { reason: 'WaitingForClaim', message, status: { phase: 'Pending', snapshotName: undefined } };
  }
  if (isShared(source.location)) {
    const refusal = notOnSharedServer('a snapshot', "the server's backups hold every moment, and a branch is a copy");
    return { ...refusal, status: { phase: 'Failed' } };
  }
  const noRoom = record ? undefined : await quotaRefusal(request);
  if (noRoom) return { ...noRoom, status: { phase: 'Failed' } };

  const { backend, engine, region, roleArn, identifier } = source.location;
  const name = backendAt(request, source.location).requestedSnapshotName(id);
  const place = { backend, engine, region, ...(roleArn && { roleArn }), identifier };
  const wanted: SnapshotRecord = {
    format: 1,
    state: 'requested',
    name,
    claimName,
    ...place,
    storageGB: source.storageGB,
    resourceId: source.life.served.resourceId,
    ...(source.databaseName && { databaseName: source.databaseName }),
    askedBy: record?.askedBy ?? { cluster: request.installation.cluster, uid: object.metadata.uid ?? '' },
  };
  if (!isDeepStrictEqual(record, wanted)) await ports.records.writeSnapshot(id, wanted, version);
  const jobs = findCondition(claim, 'JobsHealthy');
  const message = jobs?.status === 'False' ? jobs.message : `Waiting for a worker to take ${name}`;
  return { reason: 'Pending', message, status: { phase: 'Pending', snapshotName: name } };
}

/**
 * Undefined once the object may go. Only the cluster that holds the claim's database deletes a snapshot, so that
 * tearing down another is harmless.
 */
export async function finalizeSnapshot(request: SnapshotRequest): Promise<SnapshotStanding | undefined> {
  const { object, claim, installation, ports, signal } = request;
  const { deletionPolicy, claimName } = object.spec;
  const missing = findCondition(object, 'Stalled')?.reason === 'SnapshotMissing';
  if (deletionPolicy === 'Retain' && !missing) return undefined;

  const id = idOf(request);
  const { record, version } = await ports.records.readSnapshot(id);
  if (!record || record.state === 'deleted') return undefined;
  // An object that was refused its name has no say over the snapshot that has it.
  if (object.status?.snapshotName === undefined && (await ofAnotherDatabase(record, request))) return undefined;
  const { record: source } = await ports.records.read({ ...id, name: claimName });
  if (source?.holder !== installation.cluster) return undefined;
  if (claim && !shouldHold({ claim, record: source, installation })) return undefined;

  const found = await find(record, request);
  if (found && deletionPolicy === 'Retain') return undefined;
  if (found?.status === 'available' || found?.status === 'failed') {
    const noted = { ...record, unansweredDeleteUntil: ports.now() + installation.requestLifetimeMs };
    let over = version;
    await whileNoted(() => snapshotsAt(record, request).delete(record.name, signal), {
      note: async () => (over = await ports.records.writeSnapshot(id, noted, version)),
      withdraw: () => ports.records.writeSnapshot(id, record, over),
    });
  }
  if (found || (claim && source.jobs.snapshots?.task.name === record.name)) {
    return { reason: 'Deleting', message: `Deleting ${record.name}`, status: { phase: 'Deleting' } };
  }
  await ports.records.writeSnapshot(id, { ...record, state: 'deleted' }, version);
  return undefined;
}

function snapshotsAt(record: SnapshotRecord, { installation, ports }: SnapshotRequest): Snapshots {
  return ports.cloud.siteOf(withBackend(installation.catalogue, record)).provider.snapshots;
}

async function find(record: SnapshotRecord, request: SnapshotRequest): Promise<Snapshot | undefined> {
  const found = await snapshotsAt(record, request).find(record.name, request.signal);
  return found?.source === record.identifier ? found : undefined;
}
