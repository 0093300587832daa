import type { DatabaseClaim } from '@chandler/apis';
import { condition, timestamp, type ConditionReport, type Outcome } from '@chandler/controller';
import {
  describeSettings,
  healthOf,
  holdingFor,
  notHolderMessage,
  revisionOf,
  schedulesWork,
  tieTo,
  usableMemoryGB,
  wasReady,
  type Database,
  type Situation,
  type Verdict,
} from '@chandler/databases';
import { findCondition } from '@chandler/kube';
import type { Holdup } from './jobs/job-queue.ts';
import { jobReport, type JobReport } from './jobs/job-status.ts';
import { INVALID_RECHECK_MS } from './past-requests.ts';
import type { Published } from './secret.ts';

export const LONGEST_BACKOFF_MS = 300_000;

type Status = NonNullable<Outcome<DatabaseClaim>['status']>;
type Standing = Verdict & { state: 'ready' | 'progressing' | 'stalled' };

/** `secret` is there if this pass has made sure of it. */
export function outcomeOf(
  verdict: Standing,
  situation: Situation,
  { secret, holdup }: { secret: Published | undefined; holdup: Holdup | undefined },
): Outcome<DatabaseClaim> {
  const { claim, record, seen, now } = situation;
  const { state, reason, message, serving } = verdict;
  const database = seen?.database && tieTo(seen.database, situation) !== 'foreign' ? seen.database : undefined;
  const synced = state === 'ready' && reason === 'Provisioned';
  const arrives =
    serving && (!claim.status?.lastProvisionedAt || findCondition(claim, 'Ready')?.reason === 'Provisioning');

  const jobs = record && seen && jobReport(situation, record, schedulesWork(situation) ? database : undefined, holdup);

  const status: Status = {
    ...jobs?.status,
    phase: phaseOf(claim, serving, state === 'stalled' && (!serving || /^Aws(Refused|Rejected)$/.test(reason))),
    ...(seen && facts(database)),
    ...(arrives && { lastProvisionedAt: timestamp(new Date(now)) }),
    ...(state === 'ready' && { syncedRevision: reason === 'NotHolder' ? undefined : revisionOf(situation) }),
  };
  if (secret && record) {
    status.connectionSecretRef = secret.name;
    status.secretRevision = secret.revision;
    status.location = { region: record.region, roleArn: record.roleArn, identifier: record.identifier };
  }

  const conditions = [
    serving ? SERVING : condition('Ready', false, reason, message),
    condition('Synced', synced, reason, message),
    ...degraded(verdict, situation, database),
    ...holder(situation),
    ...(jobs?.conditions ?? []),
  ];
  const recheckMs = reason === 'AwsRejected' ? INVALID_RECHECK_MS : verdict.poll ? 'backoff' : undefined;
  return { state, reason, message, status, conditions, recheckMs: sooner(recheckMs, jobs?.recheckMs) };
}

type Recheck = JobReport['recheckMs'];

/** A backoff is five minutes at most, so it can stand in for any longer wait. */
function sooner(first: Recheck, second: Recheck): Recheck {
  const waits = [first, second].filter((wait) => typeof wait === 'number');
  const wait = waits.length > 0 ? Math.min(...waits) : undefined;
  return [first, second].includes('backoff') && (wait ?? Infinity) > LONGEST_BACKOFF_MS ? 'backoff' : wait;
}

/** When AWS, Vault or the cluster cannot be asked, a database that was serving is taken to serve still. */
export function failureOutcome(claim: DatabaseClaim, failure: Outcome<DatabaseClaim>): Outcome<DatabaseClaim> {
  const { state, reason, message } = failure;
  const serving = wasReady({ claim }) && reason !== 'NameConflict';
  const unready = state === 'stalled' ? reason : (findCondition(claim, 'Ready')?.reason ?? 'Provisioning');
  return {
    ...failure,
    status: { phase: phaseOf(claim, serving, state === 'stalled' && !serving) },
    conditions: [
      serving ? SERVING : condition('Ready', false, unready, message),
      condition('Synced', false, reason, message),
    ],
  };
}

const SERVING = condition('Ready', true, 'Provisioned', 'The database is serving, and the Secret has its password');

function phaseOf(claim: DatabaseClaim, serving: boolean, failed: boolean): Status['phase'] {
  if (claim.metadata.deletionTimestamp) return 'Deleting';
  if (failed) return 'Failed';
  return serving ? 'Ready' : 'Provisioning';
}

function facts(database: Database | undefined): Status {
  const { arn, endpoint, settings = {}, pending = {} } = database ?? {};
  const pendingChanges = describeSettings(pending);
  return {
    arn,
    endpoint: endpoint && `${endpoint.host}:${endpoint.port}`,
    version: settings.version,
    instanceClass: settings.instanceClass,
    storageGB: settings.storageGB ?? usableMemoryGB(settings.instanceClass),
    pendingChanges: pendingChanges.length > 0 ? pendingChanges : undefined,
  };
}

function degraded(verdict: Verdict, { claim, seen }: Situation, database: Database | undefined): ConditionReport[] {
  if (verdict.reason === 'DatabaseMissing') return [condition('Degraded', true, verdict.reason, verdict.message)];
  if (!seen && findCondition(claim, 'Degraded')) return [];
  if (!database) return [condition('Degraded', false, 'NoDatabase', 'The claim has no database')];
  const { group, advice } = healthOf(database);
  const message = `AWS reports the database as ${database.status}`;
  if (group === 'unknown') return [{ type: 'Degraded', status: 'Unknown', reason: 'UnknownStatus', message }];
  return [
    advice
      ? condition('Degraded', true, 'DatabaseUnhealthy', message)
      : condition('Degraded', false, 'Healthy', message),
  ];
}

function holder(situation: Situation): ConditionReport[] {
  const { record, cluster } = situation;
  if (!record) return [];
  return holdingFor(situation).holder === cluster
    ? [condition('Holder', true, 'Holder', `This cluster, ${cluster}, holds the database`)]
    : [condition('Holder', false, 'NotHolder', notHolderMessage(situation))];
}
