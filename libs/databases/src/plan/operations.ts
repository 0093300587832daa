import { digestOf } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import type { ClaimRecord } from '../vault/record.ts';
import { agendaOf, type Appointment } from './agenda.ts';
import { waitsWithDowntime } from './changes.ts';
import { holdingFor } from './holder.ts';
import { tieTo, type Situation } from './situation.ts';
import { safe, save, type Step } from './steps.ts';

const MAX_SPREAD_MS = 600_000;
/** None of these touches AWS, and the worker reads the database by id before it does. */
const IN_VAULT = { trustsListing: true };

/** Starts a grace period, and takes or drops the lock that lets a worker act. */
export function operationSteps(situation: Situation, record: ClaimRecord, database: Database): Step[] {
  const { attempts, now } = situation;
  const { rotation, operation } = record;
  if (rotation?.previous && !rotation.previous.replacedAt) {
    if (attempts.get('publish') !== 'done') return [safe('publish', { do: 'publish' }, IN_VAULT)];
    const previous = { ...rotation.previous, replacedAt: now };
    const notice = { type: 'Normal', reason: 'Rotated', message: 'The Secret has a new credential' } as const;
    return [save('start-grace', { ...record, rotation: { ...rotation, previous } }, { ...IN_VAULT, notice })];
  }

  const agenda = agendaOf(situation, record, database);
  if (operation) return agenda.some(({ key }) => key === operation.key) ? [] : [stopStep(situation, record)];
  const due = agenda.find((appointment) => appointment.at <= now && !obstacleTo(appointment, record, database));
  return due ? [save('lock', locked(situation, record, due, agenda), IN_VAULT)] : [];
}

/** Why work that is due cannot start, if so. */
export function obstacleTo({ task }: Appointment, record: ClaimRecord, database: Database): string | undefined {
  const { accepts } = healthOf(database);
  if (accepts !== 'anything' && accepts !== 'all-but-storage' && !record.drill)
    return `the database is ${database.status}`;
  const changesToken = record.engine === 'redis' && (task.kind === 'rotate' || task.kind === 'retire');
  if (changesToken && waitsWithDowntime(database)) {
    return 'ElastiCache can change a token only along with the change that waits for the maintenance window';
  }
  return undefined;
}

function locked({ id, unique }: Situation, record: ClaimRecord, due: Appointment, agenda: Appointment[]): ClaimRecord {
  const { key, task, at, periodMs = 0 } = due;
  const wanted = Object.entries(record.failures ?? {}).filter(([failed]) => agenda.some((each) => each.key === failed));
  const next = { ...record, failures: Object.fromEntries(wanted) };
  // The name is kept from one attempt to the next, so that a turn makes one snapshot.
  if (task.kind === 'snapshot' && task.purpose.for === 'schedule') {
    const { schedule } = task.purpose;
    const entry = { taken: [], ...record.schedules?.[schedule], taking: task.name };
    next.schedules = { ...record.schedules, [schedule]: entry };
  }
  const spreadMs = Math.min(periodMs / 4, MAX_SPREAD_MS);
  return { ...next, operation: { id: `${digestOf(id)}-${unique}`, key, task, dueAt: at, spreadMs } };
}

/**
 * How long a job should wait in the queue. Work that is on time starts at once. Work that was missed, because the
 * operator or Redis was away, is spread over a span as long as its lateness, within limits.
 */
export function catchUpDelay(
  { id, now }: Pick<Situation, 'id' | 'now'>,
  { dueAt, spreadMs }: NonNullable<ClaimRecord['operation']>,
): number {
  const place = parseInt(digestOf(id).slice(0, 4), 16) / 0x1_0000;
  return Math.round(place * Math.max(0, Math.min(now - dueAt, spreadMs)));
}

function stopStep({ now }: Situation, record: ClaimRecord): Step {
  return save('stop-operation', { ...record, operation: undefined, stoppedAt: now }, IN_VAULT);
}

/** For a claim that is being deleted. The operator removes a scratch database itself, because Redis may be down. */
export function windDown(situation: Situation, record: ClaimRecord): Step[] {
  if (record.operation) return [stopStep(situation, record)];
  return record.drill ? [safe('remove-scratch', { do: 'remove-scratch' }, IN_VAULT)] : [];
}

/** Whether this cluster, now, is the one to have workers act on the claim's database. */
export function schedulesWork(situation: Situation): boolean {
  const { claim, record, seen, cluster } = situation;
  if (record?.state !== 'created' || claim.metadata.deletionTimestamp || !seen?.database) return false;
  return holdingFor(situation).holder === cluster && tieTo(seen.database, situation) === 'recorded';
}
