import { CLAIM_ANNOTATIONS, type DatabaseClaim } from '@chandler/apis';
import { condition, timestamp, type ConditionReport, type Outcome } from '@chandler/controller';
import {
  agendaOf,
  obstacleTo,
  type Appointment,
  type ClaimRecord,
  type Database,
  type Situation,
} from '@chandler/databases';
import { findCondition } from '@chandler/kube';
import type { Holdup } from './job-queue.ts';

const TYPE = 'JobsHealthy';

export interface JobReport {
  status: Outcome<DatabaseClaim>['status'];
  conditions: ConditionReport[];
  /** When to look again for the sake of jobs. */
  recheckMs?: number | 'backoff';
}

const at = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : timestamp(new Date(time));

/** How a claim's long and scheduled work stands. `database` is given only where this cluster schedules that work. */
export function jobReport(
  situation: Situation,
  record: ClaimRecord,
  database: Database | undefined,
  holdup: Holdup | undefined,
): JobReport {
  const { claim, now, pollMs } = situation;
  const { operation, lastDrill, rotation } = record;
  const agenda = database ? agendaOf(situation, record, database) : [];
  // Work that is due now has no time worth showing, and showing it would rewrite the status at every look.
  const coming = agenda.filter((appointment) => appointment.at > now);
  const timeOf = (key: string): string | undefined => at(coming.find((appointment) => appointment.key === key)?.at);
  const times = { lastAt: at(rotation?.rotatedAt), nextAt: timeOf('rotate'), previousEndsAt: timeOf('retire') };

  const status = {
    operation: operation?.key,
    rotation: Object.values(times).some(Boolean) ? times : undefined,
    lastDrill: lastDrill && { ...lastDrill, at: at(lastDrill.at) },
  };
  const relevant = agenda.length > 0 || lastDrill !== undefined || findCondition(claim, TYPE) !== undefined;
  const conditions = relevant ? [health(situation, record, database, agenda, holdup)] : [];
  if (operation && database)
    return { status, conditions, recheckMs: holdup && holdup.reason !== 'NoWorker' ? 'backoff' : pollMs };
  return { status, conditions, recheckMs: coming[0] && coming[0].at - now };
}

function health(
  { claim, now }: Situation,
  record: ClaimRecord,
  database: Database | undefined,
  agenda: Appointment[],
  holdup: Holdup | undefined,
): ConditionReport {
  const { operation, failures = {}, lastDrill, rotation } = record;
  if (operation && holdup)
    return condition(TYPE, false, holdup.reason, `${operation.key} is waiting: ${holdup.message}`);

  for (const appointment of agenda) {
    const { key } = appointment;
    const failure = Object.hasOwn(failures, key) ? failures[key] : undefined;
    if (failure)
      return condition(TYPE, false, 'JobFailed', `${key} failed, and will be tried again: ${failure.message}`);
    const obstacle = !operation && database && appointment.at <= now && obstacleTo(appointment, record, database);
    if (obstacle) return condition(TYPE, false, 'Waiting', `${key} is waiting: ${obstacle}`);
  }
  if (lastDrill?.passed === false && agenda.some(({ key }) => key === 'drill')) {
    return condition(TYPE, false, 'DrillFailed', `The last restore drill failed: ${lastDrill.message}`);
  }
  if (operation) return condition(TYPE, true, 'Running', `${operation.key} is under way`);
  const request = claim.metadata.annotations?.[CLAIM_ANNOTATIONS.rotate];
  if (request && rotation?.previous && request !== rotation.request) {
    const message =
      'The rotation you asked for starts when the previous credential ends; to hurry it, lower spec.rotation.grace';
    return condition(TYPE, true, 'RotationQueued', message);
  }
  return condition(TYPE, true, 'Idle', 'Nothing is due');
}
