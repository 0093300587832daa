export { JobQueue } from './adapters/queue/job-queue.ts';
export {
  endingsChannelOf,
  impatientRedis,
  patientRedis,
  queueOf,
  type JobData,
  type RedisAddress,
} from './adapters/queue/redis.ts';
export { sql } from './adapters/sql/index.ts';
export { createKvClient } from './adapters/vault/kv-client.ts';
export { RecordStore } from './adapters/vault/record-store.ts';
export { CATALOGUE } from './catalogue.ts';
export { readConfig, type Config } from './config.ts';
export { connectPorts, installationOf, type RealPorts } from './connect.ts';
export { classFault } from './core/class-rules.ts';
export { deadlineOf, departedClaim } from './core/departures.ts';
export { TAKEOVER_PATTERN } from './core/holder.ts';
export type { RunOptions } from './core/interpreter.ts';
export { takeJobStep, type JobOutcome } from './core/job-step.ts';
export { queuedJobs } from './core/jobs.ts';
export { backendFor } from './core/placement.ts';
export { lostRace, reconcile } from './core/reconcile.ts';
export { failureOutcome, LONGEST_BACKOFF_MS, outcomeOf } from './core/report.ts';
export { drills } from './features/drills/state.ts';
export { LoginChecks } from './features/logins/checks.ts';
export { originOf } from './features/move/state.ts';
export { secretKeys } from './features/secret-keys/feature.ts';
export {
  finalizeSnapshot,
  reconcileSnapshot,
  type SnapshotRequest,
  type SnapshotStanding,
} from './features/snapshots/requests.ts';
export { AwsError } from './model/aws-error.ts';
export { CannotProceed, Outdated, VaultError } from './model/errors.ts';
export { companionNameOf, digestOf, newToken, type ClaimRef, type Location } from './model/names.ts';
export { ADOPTION_TAG } from './model/ownership.ts';
export type { Cluster } from './model/ports.ts';
export { servingOf, type ClaimRecord } from './model/record.ts';
export type { Installation, Objects } from './model/situation.ts';
export type { Credentials } from './model/sql-port.ts';
export { isTransient, type Refusal } from './model/verdict.ts';
export { roleFor } from './features/rollback/state.ts';
export {
  finalizeAccess,
  reconcileAccess,
  type AccessRequest,
  type AccessStanding,
} from './features/access/reconcile.ts';
export { AccessSweeper } from './features/access/sweeper.ts';
export { targetRefOf } from './features/access/target.ts';
export { MAX_COPIES } from './model/copier.ts';
export { serverOfClass, ServerUnavailable, type Neighbours } from './model/servers.ts';
export { runSelfChecks } from './self-checks.ts';
