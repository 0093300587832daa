import { EPISODES } from './applications/episodes.ts';
import { databasesMade } from './checks/made.ts';
import { lateWrites, renewalsIn, underLease } from './checks/terms.ts';
import type { RunRecord } from './record.ts';

const count = <T>(items: T[], holds: (item: T) => unknown): number => items.filter(holds).length;

/** How much of each feature the checks had to judge. */
function coverageOf(record: RunRecord): Record<string, number> {
  const { lives, end, awsWrites, published } = record;
  const made = databasesMade(record);
  const deleted = made.filter(({ kind, deletion }) => deletion && kind === 'empty');
  const done = end.applications.flatMap((application) => application.done);
  return {
    databasesMade: count(made, ({ kind }) => kind === 'empty'),
    databasesDeleted: deleted.length,
    auroraClustersMade: count(made, ({ aurora }) => aurora),
    auroraClustersDeleted: count(deleted, ({ aurora }) => aurora),
    replicasMade: count(made, ({ kind }) => kind === 'replica'),
    replicasDeleted: count(made, ({ kind, deletion }) => kind === 'replica' && deletion),
    deletedAfterDelay: count(deleted, ({ claim }) => lives.findLast((life) => life.claim === claim)?.delayMs),
    waitingForDeletion: count(Object.values(end.records), (stored) => stored?.state === 'waiting'),
    withClaimParameters: count(end.claims, ({ spec }) => spec.parameters),
    withClassParameters: count(end.databases, ({ parameters }) => parameters.log_lock_waits),
    snapshotsByWorkers: count(awsWrites, ({ action }) => /^Create(DB(Cluster)?)?Snapshot$/.test(action)),
    rotations: count(published.log, (line) => line.includes('"task":"rotate","msg":"done"')),
    onSharedServer: end.hosted.length,
    furtherLogins: end.accesses.length,
    ...Object.fromEntries(Object.keys(EPISODES).map((name) => [name, count(done, (step) => step === name)])),
    rowsAcknowledged: end.applications.flatMap(({ rows }) => rows).length,
    endedLoginsTried: end.applications.flatMap(({ endedLogins }) => endedLogins).length,
    loginsTriedElsewhere: end.loginsElsewhere.length,
    secretsCompared: end.secrets.length,
  };
}

/** A seed that never reached a feature says nothing about it, and so fails. */
export function unexercised(record: RunRecord): string[] {
  return Object.entries(coverageOf(record)).flatMap(([name, figure]) => (figure > 0 ? [] : `${name} is 0`));
}

export function figuresOf(record: RunRecord): Record<string, number> {
  const { writes, published } = record;
  const late = lateWrites(writes);
  const takeovers = [...renewalsIn(writes).values()].flatMap((renewals) =>
    renewals.filter(({ by }, place) => place > 0 && renewals[place - 1]?.by !== by),
  );
  return {
    ...coverageOf(record),
    takeovers: takeovers.length,
    writesUnderLease: underLease(writes).length,
    lateWrites: late.length,
    lateWritesAccepted: count(late, ({ acceptedAt }) => acceptedAt),
    passwordsAndTokens: record.confidential.length,
    megabytesSearched: Math.round(
      Object.values(published)
        .flat()
        .reduce((sum, text) => sum + text.length, 0) / 1e6,
    ),
  };
}
