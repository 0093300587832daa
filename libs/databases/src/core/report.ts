import { secretNameOf, type DatabaseClaim, type DatabaseReason } from '@chandler/apis';
import type { ConditionReport, Outcome } from '@chandler/controller';
import { findCondition } from '@chandler/kube';
import { describeSettings, pausesWhenIdle, type Database } from '../model/database.ts';
import { healthOf } from '../model/health.ts';
import { timestampOf } from '../model/intervals.ts';
import { companionsOf, servingOf, unlessDeleted } from '../model/record.ts';
import { revisionOf, servingRole, wasReady, type Situation } from '../model/situation.ts';
import type { Credentials } from '../model/sql-port.ts';
import type { ClaimStatus, Refusal, Verdict } from '../model/verdict.ts';
import { keepsReplaced } from './deletion-terms.ts';
import { endOf } from './expiry.ts';
import { notHolder, shouldHold } from './holder.ts';
import { jobReport } from './job-report.ts';
import { queuedJobs } from './jobs.ts';
import { ownershipOf } from './ownership.ts';
import { INVALID_RECHECK_MS } from './past-requests.ts';
import { backendAt, keeperOf, locationOf } from './placement.ts';
import { secretRevisionOf } from './secret.ts';

export const LONGEST_BACKOFF_MS = 300_000;

type Recheck = number | 'backoff' | undefined;

export interface Results {
  verdict: Verdict & { state: 'ready' | 'progressing' | 'stalled' };
  /** What the Secret holds, if this reconcile has made sure of it. */
  published: Credentials | undefined;
  /** Why the queue is not getting on with a job, if so. */
  holdup: Refusal | undefined;
}

function condition(type: string, holds: boolean, { reason, message }: Refusal): ConditionReport {
  return { type, status: holds ? 'True' : 'False', reason, message };
}

const SERVING = condition('Ready', true, {
  reason: 'Provisioned',
  message: 'The database is serving, and the Secret has its password',
});

/** The claim's status and conditions after a reconcile, and when to look again. */
export function outcomeOf(situation: Situation, { verdict, published, holdup }: Results): Outcome<DatabaseClaim> {
  const { claim, record, now } = situation;
  const { state, reason, message, serving, consentToken } = verdict;
  const seen = situation.seen.get(servingRole(situation));
  const database =
    seen?.database && (reason === 'Observing' || ownershipOf(seen.database, situation) !== 'foreign')
      ? seen.database
      : undefined;
  const arrives =
    serving && (!claim.status?.lastProvisionedAt || findCondition(claim, 'Ready')?.reason === 'Provisioning');
  const jobs = record && seen && jobReport(situation, record, holdup);
  const observes = reason === 'Observing';
  const others = otherDatabases(situation);

  const status: ClaimStatus = {
    ...jobs?.status,
    phase: phaseOf(
      claim,
      serving || observes,
      state === 'stalled' && (!serving || /^Aws(Refused|Rejected)$/.test(reason)),
    ),
    consentToken,
    movedTo: record?.movedTo && { namespace: record.movedTo.namespace, name: record.movedTo.name },
    otherDatabases:
      others.length > 0
        ? others.map(({ identifier, until }) => ({ identifier, deleteAt: timestampOf(until) }))
        : undefined,
    wouldChange: undefined,
    ...(seen && facts(situation, database)),
    ...verdict.status,
    ...(arrives && { lastProvisionedAt: timestampOf(now) }),
    ...(state === 'ready' && { syncedRevision: reason === 'NotHolder' ? undefined : revisionOf(situation) }),
  };
  if (published && record) {
    const { backend, region, roleArn, identifier } = servingOf(record).location;
    status.connectionSecretRef = secretNameOf(claim);
    status.secretRevision = secretRevisionOf(situation, published);
    const reader = published.readers && (published.readers[0] ?? published);
    status.readerEndpoint = reader && `${reader.host}:${reader.port}`;
    status.location = { backend, region, roleArn, identifier };
  }

  const showsJobs = jobs && (jobs.busy || !!jobs.status.lastDrill || !!findCondition(claim, 'JobsHealthy'));
  const conditions = [
    serving ? SERVING : condition('Ready', observes, verdict),
    condition('Synced', state === 'ready' && reason === 'Provisioned', verdict),
    ...degraded(verdict, situation, seen && { database }),
    ...holder(situation),
    ...(showsJobs ? [condition('JobsHealthy', jobs.news.healthy, jobs.news)] : []),
  ];

  const forVerdict = reason === 'AwsRejected' ? INVALID_RECHECK_MS : verdict.poll ? 'backoff' : undefined;
  const stuck = holdup && holdup.reason !== 'NoWorker';
  const forJobs = queuedJobs(situation).length > 0 ? (stuck ? 'backoff' : situation.installation.pollMs) : undefined;
  const recheckMs = soonest([
    forVerdict,
    forJobs,
    ...[jobs?.nextAt, verdict.lookAgainAt, endOf(situation), ...others.map(({ until }) => until)].map((at = 0) =>
      at > now ? at - now : undefined,
    ),
  ]);
  return { state, reason, message, status, conditions, recheckMs };
}

/** Those that hold data or are on their way out, and when each is deleted, if it is to be. */
function otherDatabases(situation: Situation): { identifier: string; until: number | undefined }[] {
  const record = unlessDeleted(situation.record);
  if (!record) return [];
  const kept = keepsReplaced(situation, record);
  return companionsOf(record).flatMap(([, { disposable, location, life }]) =>
    disposable && life.phase !== 'waiting'
      ? []
      : {
          identifier: location.identifier,
          until: life.phase === 'waiting' && (disposable || !kept) ? life.until : undefined,
        },
  );
}

/** A backoff is five minutes at most, so it can stand in for any longer wait. */
function soonest(rechecks: Recheck[]): Recheck {
  const wait = Math.min(...rechecks.filter((each) => typeof each === 'number'));
  if (rechecks.includes('backoff') && wait > LONGEST_BACKOFF_MS) return 'backoff';
  return wait === Infinity ? undefined : wait;
}

/** When AWS, Vault or the cluster cannot be asked, a database that was serving is taken to serve still. */
export function failureOutcome(claim: DatabaseClaim, failure: Outcome<DatabaseClaim>): Outcome<DatabaseClaim> {
  const { state, reason, message } = failure;
  const serving = wasReady({ claim }) && reason !== ('NameConflict' satisfies DatabaseReason);
  const unready = state === 'stalled' ? reason : (findCondition(claim, 'Ready')?.reason ?? 'Provisioning');
  return {
    ...failure,
    status: { phase: phaseOf(claim, serving, state === 'stalled' && !serving) },
    conditions: [
      serving ? SERVING : { type: 'Ready', status: 'False', reason: unready, message },
      { type: 'Synced', status: 'False', reason, message },
    ],
  };
}

function phaseOf(claim: DatabaseClaim, serving: boolean, failed: boolean): ClaimStatus['phase'] {
  if (claim.metadata.deletionTimestamp) return 'Deleting';
  if (failed) return 'Failed';
  return serving ? 'Ready' : 'Provisioning';
}

function facts(situation: Situation, database: Database | undefined): ClaimStatus {
  const location = locationOf(situation);
  const { arn, endpoint, settings = {}, pending = {} } = database ?? {};
  const pendingChanges = describeSettings(pending);
  return {
    arn: arn === '' ? undefined : arn,
    awsStatus: database?.status,
    endpoint: endpoint && `${endpoint.host}:${endpoint.port}`,
    version: settings.version,
    instanceClass: settings.instanceClass,
    writer: database?.cluster?.instances.find(({ writer }) => writer)?.identifier,
    pausesWhenIdle: (database && pausesWhenIdle(database)) || undefined,
    storageGB: location && backendAt(situation, location).capacityGB(settings),
    ...(pendingChanges.length > 0 ? { pendingChanges, pending } : { pendingChanges: undefined, pending: undefined }),
  };
}

function degraded(
  verdict: Verdict,
  situation: Situation,
  seen: { database?: Database } | undefined,
): ConditionReport[] {
  if (verdict.reason === 'DatabaseMissing' || verdict.reason === 'DatabaseDropped')
    return [condition('Degraded', true, verdict)];
  const before = findCondition(situation.claim, 'Degraded');
  // A lost database stays lost, and its snapshots stay listed, until AWS has begun another.
  if (before && (!seen || (!seen.database && before.reason === 'DatabaseMissing'))) return [];
  if (!seen?.database)
    return [condition('Degraded', false, { reason: 'NoDatabase', message: 'The claim has no database' })];
  const { group, advice } = healthOf(seen.database);
  const message = `${keeperOf(situation, locationOf(situation)).replace(/^t/, 'T')} reports the database as ${seen.database.status}`;
  if (group === 'unknown')
    return [{ ...condition('Degraded', false, { reason: 'UnknownStatus', message }), status: 'Unknown' }];
  return [condition('Degraded', advice !== undefined, { reason: advice ? 'DatabaseUnhealthy' : 'Healthy', message })];
}

function holder(situation: Situation): ConditionReport[] {
  if (!situation.record || situation.record.movedTo) return [];
  const message = `This cluster, ${situation.installation.cluster}, holds the database`;
  const holds = shouldHold(situation);
  return [condition('Holder', holds, holds ? { reason: 'Holder', message } : notHolder(situation))];
}
