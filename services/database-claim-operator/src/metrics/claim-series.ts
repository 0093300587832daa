import { classNameOf, DatabaseClaim } from '@chandler/apis';
import type { Term } from '@chandler/controller';
import {
  credentialTimeOf,
  isUp,
  sharedSignsOf,
  stateOf,
  VITAL_SIGNS,
  type Database,
  type LoginResult,
  type VitalSign,
} from '@chandler/databases/monitoring';
import { findCondition } from '@chandler/kube';
import { observeGauge, type Reading } from '@chandler/telemetry';

const GIB = 2 ** 30;

/** What the leader knows about a claim besides its status. Undefined is unknown, and gives no series. */
export interface Knowledge {
  login(claim: DatabaseClaim): LoginResult['kind'] | undefined;
  /** From a recent listing. */
  database(claim: DatabaseClaim): Database | undefined;
  restorableUntil(claim: DatabaseClaim): number | undefined;
  vitalSign(claim: DatabaseClaim, sign: VitalSign): number | undefined;
  connectionLimit(claim: DatabaseClaim): number | undefined;
  rotationPeriodMs(claim: DatabaseClaim): number | undefined;
  /** When each kind of event last happened. */
  events(claim: DatabaseClaim): Record<string, number> | undefined;
}

type Found = Reading[] | number | boolean | undefined;

const seconds = (time: string | undefined): number | undefined => (time ? Date.parse(time) / 1000 : undefined);
const times = (value: number | undefined, factor: number): number | undefined => value && value * factor;

function reasonWhile(claim: DatabaseClaim, type: string, status: 'True' | 'False'): Found {
  const condition = findCondition(claim, type);
  return condition?.status === status ? [[1, { reason: condition.reason }]] : undefined;
}

/** The series that name a claim. docs/reference/metrics.md lists them. */
export function observeClaims(term: Pick<Term, 'meter' | 'signal' | 'objects'>, known: Knowledge): void {
  function gauge(suffix: string, description: string, read: (claim: DatabaseClaim) => Found): void {
    observeGauge(term, `chandler_database_${suffix}`, description, function* () {
      for (const claim of term.objects(DatabaseClaim)) {
        const found = read(claim);
        if (found === undefined) continue;
        const names = { claim_namespace: claim.metadata.namespace ?? '', claim: claim.metadata.name };
        if (!Array.isArray(found)) yield [Number(found), names];
        else for (const [value, labels] of found) yield [value, { ...names, ...labels }];
      }
    });
  }

  gauge('up', 'Whether an application can use the database', (claim) => isUp(claim, known.login(claim)));
  gauge('state', 'How the database stands', (claim) => [[1, { state: stateOf(claim, known.login(claim)) }]]);
  gauge('info', 'What the database is, and where', (claim) => {
    const { engine, environment } = claim.spec;
    const { version = '', instanceClass = '', location } = claim.status ?? {};
    const { backend = '', region = '', identifier = '' } = location ?? {};
    const labels = { engine, version, class: classNameOf(claim), environment, instance_class: instanceClass };
    return [[1, { ...labels, backend, region, identifier }]];
  });
  gauge('stalled', 'Why the claim waits for a person', (claim) => reasonWhile(claim, 'Stalled', 'True'));
  gauge('job_trouble', 'Why its scheduled work fails or waits', (claim) => reasonWhile(claim, 'JobsHealthy', 'False'));
  gauge('terminating', 'Set while a deleted claim is still there', ({ metadata }) =>
    metadata.deletionTimestamp ? 1 : undefined,
  );
  gauge('login_ok', "Whether the Secret's login worked at the last check", (claim) => {
    const login = known.login(claim);
    return login && login === 'accepted';
  });

  gauge('credential_timestamp_seconds', "When the Secret's credential was made", (claim) =>
    seconds(credentialTimeOf(claim)),
  );
  gauge('rotation_period_seconds', 'How often that is to be replaced', (claim) =>
    times(known.rotationPeriodMs(claim), 1 / 1000),
  );
  gauge('restorable_timestamp_seconds', 'The latest moment that can be restored', (claim) =>
    times(known.restorableUntil(claim), 1 / 1000),
  );
  gauge('restore_window_seconds', 'How far back a moment can be restored', ({ status }) => {
    const { days, notBefore } = status?.restorable ?? {};
    return days && Math.floor(Math.min(days * 86_400, Date.now() / 1000 - (seconds(notBefore) ?? 0)));
  });
  gauge('drill_timestamp_seconds', 'When the last restore drill ended', ({ status }) => seconds(status?.lastDrill?.at));
  gauge('drill_passed', 'Whether it passed', ({ status }) => status?.lastDrill?.passed);
  gauge('pending_changes', 'Changes that AWS has accepted but not yet made', ({ status }) =>
    status?.arn ? (status.pendingChanges?.length ?? 0) + Number(status.rebootPending === true) : undefined,
  );
  gauge('maintenance_timestamp_seconds', 'When AWS will do this work unasked, or 0 if it will not', ({ status }) =>
    Array.from(new Map(status?.pendingMaintenance?.map(({ action, dueAt }) => [action, dueAt])), ([action, dueAt]) => [
      seconds(dueAt) ?? 0,
      { action },
    ]),
  );
  gauge('replicas', 'Its read replicas', ({ status }) =>
    status?.readReplicas?.map(({ state }) => [1, { replica_state: state }]),
  );
  gauge('event_timestamp_seconds', 'When this leader last saw such an event', (claim) =>
    Object.entries(known.events(claim) ?? {}).map(([event, at]) => [at / 1000, { event }]),
  );

  gauge('shared_server', 'The server that it shares with others', ({ status }) => {
    const [kind, ...name] = status?.shared?.server.split('/') ?? [];
    return kind ? [[1, { server_kind: kind, server: name.join('/') }]] : undefined;
  });
  gauge('expiry_timestamp_seconds', 'When the branch ends', ({ status }) => seconds(status?.expiresAt));

  gauge('storage_bytes', 'Its disk, its usable memory, or its allowance where it has no disk', ({ spec, status }) =>
    times(status?.shared || status?.location?.backend === 'aurora' ? spec.storageGB : status?.storageGB, GIB),
  );
  gauge('storage_spare_bytes', 'What AWS may still add to the disk by itself', (claim) => {
    const { storageGB = 0, maxStorageGB } = known.database(claim)?.settings ?? {};
    // AWS grows a disk by a tenth at least, so a nearer ceiling is never reached.
    return maxStorageGB && maxStorageGB >= storageGB * 1.1 ? (maxStorageGB - storageGB) * GIB : undefined;
  });
  gauge(
    'connection_limit',
    'How many connections it takes',
    (claim) => claim.status?.shared?.connectionLimit ?? known.connectionLimit(claim),
  );
  for (const [sign, description] of Object.entries(VITAL_SIGNS))
    gauge(sign, description, (claim) => sharedSignsOf(claim)[sign] ?? known.vitalSign(claim, sign as VitalSign));
}
