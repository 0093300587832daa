import { describe, expect, test } from 'vitest';
import { findingsOf } from '../src/checks/checks.ts';
import { unexercised } from '../src/figures.ts';
import { creation, database, passwordOf, renewal, soundRecord, write } from './sound-record.ts';

function findingsAfter(doctor) {
  const record = soundRecord();
  doctor(record, record.end, record.end.applications[0]);
  return findingsOf(record);
}

/** Sent in good time by the first leader, and delivered after the takeover. */
const late =
  (to, path, body, more = {}) =>
  (record) =>
    record.writes.push(write('operator/1', 4000, to, path, body, { deliveredAt: 8000, acceptedAt: 8000, ...more }));
const lateCall = (call, more = {}) => late('aws', '/', new URLSearchParams(call).toString(), more);
const lateCreate = {
  Action: 'CreateDBInstance',
  DBInstanceIdentifier: 'ch-gone',
  MasterUserPassword: passwordOf('gone'),
};
const skipSnapshot = (record) => delete record.awsWrites[2].params.FinalDBSnapshotIdentifier;

const told = (record, action, params, at = 4000) => record.awsWrites.push({ action, params, at });
const addReplica = (record, name, of = 'kept') =>
  told(record, 'CreateDBInstanceReadReplica', { DBInstanceIdentifier: name, SourceDBInstanceIdentifier: `ch-${of}` });
const addCluster = (record, DBClusterIdentifier, action = 'CreateDBCluster') =>
  told(record, action, { DBClusterIdentifier, Tags: creation('kept').params.Tags });
/** The database of `gone` runs on, with its deadline a week away. */
function keepWaiting({ lives, awsWrites, end }) {
  awsWrites.pop();
  lives[1].delayMs = 7 * 86_400_000;
  end.databases.push(database('gone'));
  end.records['team/gone'].state = 'waiting';
}
/** The deadline of `gone` was at 2500, and AWS was told at 3000. */
function comeBack({ lives }, times) {
  lives[1].delayMs = 500;
  lives.push({ ...lives[0], claim: 'team/gone', createdAt: 2100, deleted: true, protected: true, ...times });
}

const VIOLATIONS = {
  unconverged: {
    'is gone': (_, end) => end.claims.shift(),
    'is still there': (_, end) => end.claims.push({ metadata: { namespace: 'team', name: 'gone' } }),
    'kept has an outdated status': (_, end) => end.claims[0].metadata.generation++,
    'has not settled': (_, end) => (end.claims[0].status.conditions[1].status = 'False'),
    'is not held back': ({ lives }) => Object.assign(lives[0], { deleted: true, protected: true }),
    'has no Secret': (_, end) => end.secrets.pop(),
    'has too little storage': (_, end) => (end.claims[0].spec.storageGB = 30),
    'has the wrong protection': ({ lives }) => (lives[0].protected = true),
    'overdue for deletion': (record) => (keepWaiting(record), (record.lives[1].delayMs = 5000)),
    'its replica is left': (record, end) => (keepWaiting(record), end.databases[1].replicas.push('ch-replica')),
    'lacks its replica': (_, end) => (end.claims[0].spec.readReplicas = 1),
    'has the parameters {}': (_, end) => (end.claims[0].spec.parameters = { work_mem: '1' }),
    'has the parameters {"a":"0"}': (_, end) => (
      (end.classes[0].spec.engines = { postgres: { parameters: { a: '1' } } }),
      (end.databases[0].parameters.a = '0')
    ),
    "lacks its class's tags": (_, end) => (end.classes[0].spec.tags = { CostCenter: '1' }),
    'has no snapshot': (_, end) => end.awsSnapshots.shift(),
    'shop has an outdated status': (_, end) => end.websites[0].metadata.generation++,
    '"replicas":9': (_, end) => (end.deployments[0].spec.replicas = 9),
    '"revision":"r2"': (_, end) => (end.claims[0].status.secretRevision = 'r2'),
    'its Deployment is left': (_, end) => end.websites.pop(),
  },
  duplicates: {
    'got ch-twin while it had ch-kept': (record) => record.awsWrites.push(creation('kept', 4000, 'ch-twin')),
    'got ch-cluster while it had ch-kept': (record) => addCluster(record, 'ch-cluster'),
    'got ch-r2 while it had ch-r1': (record) => (addReplica(record, 'ch-r1'), addReplica(record, 'ch-r2')),
    'got ch-copy2 while it had ch-copy1': (record) =>
      ['ch-copy1', 'ch-copy2'].map((name) => addCluster(record, name, 'RestoreDBClusterFromSnapshot')),
  },
  orphans: {
    'its record is waiting': (record, end) => (keepWaiting(record), (end.records['team/gone'].password = 'another')),
    'on the shared server has no claim': (_, end) => end.hosted.push('ch0123'),
    'has no claim, and its record is deleted': (_, end) => end.databases.push(database('gone')),
    'its record is retained': (_, end) => (
      end.databases.push(database('gone')),
      (end.records['team/gone'].state = 'retained')
    ),
  },
  wrongDeletions: {
    'before its delay ended': ({ lives }) => (lives[1].delayMs = 1001),
    'deleted while its claim was protected or': (record) => comeBack(record, { appliedAt: 2499 }),
    'was deleted while its claim': (record) => comeBack(record, { appliedAt: 2600, readyAt: 2900 }),
    'ch-cluster was deleted while': (record) => (
      addCluster(record, 'ch-cluster'),
      told(record, 'DeleteDBCluster', { DBClusterIdentifier: 'ch-cluster' })
    ),
    'ch-r1 vanished': (record) => addReplica(record, 'ch-r1'),
    'the replica ch-r1 was still wanted': (record) => (
      addReplica(record, 'ch-r1'),
      told(record, 'DeleteDBInstance', { DBInstanceIdentifier: 'ch-r1' })
    ),
    'ch-kept vanished': (_, end) => end.databases.pop(),
    'while its claim was protected': ({ lives }) => Object.assign(lives[1], { protected: true, releasedAt: undefined }),
    'ch-gone was deleted while': ({ lives }) => (lives[1].releasedAt = 3001),
    'or wanted': ({ lives }) => lives.push({ ...lives[0], claim: 'team/gone', createdAt: 2500 }),
    'it was to be retained': ({ lives }) => (lives[1].retain = true),
    'neither a snapshot nor consent': skipSnapshot,
    'final is not available': (_, end) => end.awsSnapshots.pop(),
    'Vault has lost the password': (_, end) => (end.records['team/gone'].password = 'another'),
  },
  mismatchedSecrets: {
    'has no database': (_, end) => end.databases.pop(),
    'names another endpoint': (_, end) => (end.databases[0].endpoint = 'other:5432'),
    'disagrees with its own uri': (_, end) => (end.secrets[0].entries.password = 'spoilt'),
    'holds another login than AWS': (_, end) => (end.databases[0].passwords = ['another']),
    'does not log in': (_, end) => (end.secrets[0].loggedIn = false),
  },
  unsyncedApplications: {
    'waited in vain for its branch': (_, __, shop) => (shop.stuck = 'its branch'),
    'still has reports': (_, __, shop) => shop.accesses.pop(),
    'has not settled db': (_, end) => (end.claims[1].status.conditions[1].status = 'False'),
    'has not settled reports': (_, end) => (end.accesses[0].status.conditions[0].status = 'False'),
    'has no Secret for reports': (_, __, shop) => shop.reads.pop(),
    'tagged for shop/old': (_, end) => end.databases.push({ ...database('old'), claim: 'shop/old' }),
  },
  missingRows: {
    'wrote no row': (_, __, shop) => (shop.rows = []),
    'shop/reports cannot read': (_, __, shop) => (shop.reads[1].rows = undefined),
    'without the first row': (_, __, shop) => shop.reads[0].rows.shift(),
    "has not followed the claim's": (_, __, shop) => (shop.reads[1].address = shop.rows[0].address),
    'leads to the database that was rolled back': (_, __, shop) => (shop.reads[0].address = shop.rows[0].address),
    'leads to another database': (_, __, shop) => (shop.rolledBack = false),
    'misses rows: 1': (_, __, shop) => shop.reads[0].rows.pop(),
  },
  lostRows: {
    'has lost rows: shop-2': (_, end) => end.rowsSetAside.shop.pop(),
    'has lost rows: shop-3': (_, __, shop) => shop.reads[0].rows.pop(),
  },
  survivingLogins: { 'the old login was not refused': (_, __, shop) => (shop.endedLogins[0].answer = 'accepted') },
  breaches: {
    'was not refused: accepted': (_, end) => (end.loginsElsewhere[0].answer = 'accepted'),
    'was not refused: unreachable': (_, end) => (end.loginsElsewhere[0].answer = 'unreachable'),
    "reads another tenant's rows": (_, __, shop) => shop.reads[1].rows.push('blog-1'),
  },
  writesPastDeadline: {
    'began 1 ms after its deadline': ({ writes }) => writes.push(write('operator/1', 5001, 'vault', '/', {})),
    'was sent with no lease': ({ writes }) => writes.push(write('operator/3', 2000, 'vault', '/', {})),
    'began 1000 ms after': ({ writes }) =>
      writes.push(
        { ...renewal('operator/1', 4000), acceptedAt: undefined },
        write('operator/1', 6000, 'vault', '/', {}),
      ),
  },
  earlyTakeovers: { 'took over before the deadline': ({ writes }) => writes.push(renewal('operator/2', 4999)) },
  harmfulLateWrites: {
    'PUT /secrets/a arrived after a takeover, and had no precondition': late('kubernetes', '/secrets/a', {
      metadata: {},
    }),
    'PUT /claims/a arrived after a takeover, and had no precondition': late('vault', '/claims/a', { data: {} }),
    'set a password that Vault no longer held': lateCall(lateCreate),
    'DeleteDBCluster ch-kept arrived': lateCall({ Action: 'DeleteDBCluster', DBClusterIdentifier: 'ch-kept' }),
    'deleted a database that was to stay': lateCall({ Action: 'DeleteDBInstance', DBInstanceIdentifier: 'ch-kept' }),
  },
  leaks: {
    ...Object.fromEntries(
      Object.keys(soundRecord().published).map((place) => [
        `some ${place} holds`,
        ({ published }) => published[place].push(`{"uri":"redis://default:${passwordOf('kept')}@host"}`),
      ]),
    ),
    'passwords or tokens: 1': ({ published }) => published.log.push(btoa('hvs.token')),
    'no span was recorded': ({ published }) => published.span.pop(),
    'no password or token was recorded': (record) => (record.confidential = []),
  },
  crashes: {
    'ended with 1': ({ crashes }) => crashes.push('operator/1 ended with 1'),
    'has a bug': ({ published }) => published.log.push('the reconciler has a bug'),
  },
};

describe.for(Object.keys(VIOLATIONS))('%s', (check) => {
  test.for(Object.keys(VIOLATIONS[check]))('finds "%s" in a doctored record', (finding) => {
    expect(findingsAfter(VIOLATIONS[check][finding])[check]).toContainEqual(expect.stringContaining(finding));
  });
});

const ALLOWED = {
  'a sound record': () => undefined,
  'a database that waits out its delay': keepWaiting,
  'a deletion whose claim came back after the deadline': (record) => comeBack(record, { appliedAt: 2600 }),
  'a replica that went with its claim': (record) => (
    addReplica(record, 'ch-r1', 'gone'),
    told(record, 'DeleteDBInstance', { DBInstanceIdentifier: 'ch-r1' })
  ),
  'a deletion without a snapshot, with consent': (record) => (
    skipSnapshot(record),
    (record.lives[1].skipSnapshot = true)
  ),
  'a deletion without a snapshot, of a database that no Secret opened': (record) => (
    skipSnapshot(record),
    record.writes.splice(2, 1)
  ),
  'a write that was checked in time, and sent late by a frozen process': late(
    'vault',
    '/',
    { options: { cas: 1 } },
    { sentAt: 8000 },
  ),
  'a late create that AWS refused': lateCall(lateCreate, { acceptedAt: undefined }),
};

test.for(Object.keys(ALLOWED))('nothing is found in %s', (name) => {
  expect(findingsAfter(ALLOWED[name])).toEqual({});
});

test('a run is told of each feature that it never reached', () => {
  const findings = unexercised(soundRecord());
  expect(findings).toEqual(expect.arrayContaining(['auroraClustersMade is 0', 'rename is 0']));
  expect(findings).not.toContain('rollBack is 0');
});
