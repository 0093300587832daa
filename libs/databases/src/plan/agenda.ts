import { CLAIM_ANNOTATIONS, type DatabaseClass } from '@chandler/apis';
import { Cron } from 'croner';
import ms, { type StringValue } from 'ms';
import { classRefusal } from '../desired/policy.ts';
import { snapshotNameOf } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import type { Task } from '../vault/day-two.ts';
import type { ClaimRecord } from '../vault/record.ts';
import type { Situation } from './situation.ts';

const DEFAULT_GRACE = '1h';
const MAX_RETRY_WAIT_MS = 3_600_000;

/** One piece of work for a worker, and when it is due. */
export interface Appointment {
  /** The same from one attempt to the next. */
  key: string;
  at: number;
  /** For work that recurs: the time until the turn after this one. */
  periodMs?: number;
  task: Task;
}

const lengthOf = (interval: string): number => ms(interval as StringValue);

/**
 * The next turn of each kind of work, soonest first. It follows from the record alone, so Redis may be wiped, and
 * however many turns were missed there is only one to catch up.
 */
export function agendaOf(situation: Situation, record: ClaimRecord, database: Database): Appointment[] {
  const { claim, policy, pollMs } = situation;
  const terms = classRefusal(claim, policy) ? {} : (policy?.spec ?? {});
  const agenda = [
    ...rotationWork(situation, terms, record),
    ...snapshotWork(situation, terms, record),
    ...drillWork(situation, terms, record, database),
  ];
  return agenda
    .map((appointment) => {
      const failure = record.failures?.[appointment.key];
      const retryAt = failure ? failure.at + Math.min(pollMs * 2 ** failure.count, MAX_RETRY_WAIT_MS) : 0;
      return { ...appointment, at: Math.max(appointment.at, retryAt) };
    })
    .sort((a, b) => a.at - b.at);
}

type Terms = DatabaseClass['spec'];

function rotationWork({ claim, now }: Situation, terms: Terms, record: ClaimRecord): Appointment[] {
  // Rotation replaces the master password, which an adopted database's other users may rely on.
  const { every, grace = DEFAULT_GRACE } = { ...(!record.adopted && terms.rotation), ...claim.spec.rotation };
  const { current, candidate, previous, rotatedAt, request: honoured } = record.rotation ?? {};
  // The next rotation reuses the previous login, so that must have ended first.
  if (previous) {
    const { replacedAt } = previous;
    return replacedAt ? [{ key: 'retire', at: replacedAt + lengthOf(grace), task: { kind: 'retire' } }] : [];
  }

  const request = claim.metadata.annotations?.[CLAIM_ANNOTATIONS.rotate];
  const task = { kind: 'rotate', request } as const;
  if (candidate || (request && request !== honoured)) return [{ key: 'rotate', at: now, task }];
  if (!every) return [];
  const holdsMaster = record.engine !== 'redis' && !current;
  const periodMs = lengthOf(every);
  return [{ key: 'rotate', at: (rotatedAt ?? record.servedAt ?? 0) + (holdsMaster ? 0 : periodMs), periodMs, task }];
}

function snapshotWork({ now, unique, snapshotRequests }: Situation, terms: Terms, record: ClaimRecord): Appointment[] {
  const { upgrade, schedules, requestsServed = [], servedAt = 0 } = record;
  const asked = snapshotRequests
    .filter(({ uid }) => !requestsServed.includes(uid))
    .map(({ uid, name }): Appointment => ({
      key: `snapshot ${name}`,
      at: now,
      task: { kind: 'snapshot', name, purpose: { for: 'request', uid } },
    }));
  if (upgrade && !upgrade.snapshotted) {
    const task = { kind: 'snapshot', name: upgrade.snapshot, purpose: { for: 'upgrade' } } as const;
    asked.push({ key: `snapshot ${upgrade.snapshot}`, at: now, task });
  }

  const scheduled = (terms.snapshotSchedules ?? []).flatMap(({ name: schedule, cron, keep }): Appointment[] => {
    const { lastAt = servedAt, taking = snapshotNameOf(record, 'scheduled', unique) } = schedules?.[schedule] ?? {};
    const at = nextTurn(cron, lastAt);
    if (at === undefined) return [];
    const task = { kind: 'snapshot', name: taking, purpose: { for: 'schedule', schedule, keep } } as const;
    return [{ key: `schedule ${schedule}`, at, periodMs: (nextTurn(cron, at) ?? at) - at, task }];
  });
  return [...asked, ...scheduled];
}

/** Undefined for a schedule that is invalid or never fires. Its class says so. */
export function nextTurn(cron: string, after: number): number | undefined {
  try {
    return new Cron(cron, { utcOffset: 0 }).nextRun(new Date(after))?.getTime();
  } catch {
    return undefined;
  }
}

function drillWork({ now }: Situation, terms: Terms, record: ClaimRecord, database: Database): Appointment[] {
  const { every, checks } = terms.restoreDrills ?? {};
  const placement = { subnetGroup: database.subnetGroup, securityGroups: database.settings.securityGroups };
  const task = {
    kind: 'drill',
    check: record.engine === 'redis' ? undefined : checks?.[record.engine],
    placement,
  } as const;
  // One that was begun is finished even if the class no longer asks for it: it may have left a scratch database.
  if (record.drill) return [{ key: 'drill', at: now, task }];
  if (!every) return [];
  const periodMs = lengthOf(every);
  return [{ key: 'drill', at: (record.lastDrill?.at ?? record.servedAt ?? 0) + periodMs, periodMs, task }];
}
