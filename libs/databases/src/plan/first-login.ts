import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';
import { hasWorkingLogin, type ClaimRecord } from '../vault/record.ts';
import { waitsWithDowntime } from './changes.ts';
import { sqlDatabaseOf } from './new-records.ts';
import type { Situation } from './situation.ts';
import { progressing, refused, safe, save, type Plan, type Step } from './steps.ts';

/** What stands between a database that takes connections and a Secret that logs in, if anything. */
export function planFirstLogin(situation: Situation, record: ClaimRecord, database: Database): Plan | undefined {
  return (
    noteServing(situation, record, database) ?? planReset(situation, record, database) ?? planSeal(situation, record)
  );
}

/** The record says that the database has served before any Secret does. */
function noteServing({ claim, now }: Situation, record: ClaimRecord, database: Database): Plan | undefined {
  const { identifier, resourceId, arn, endpoint, username } = database;
  const first = record.state === 'creating';
  if (!first && isDeepStrictEqual(record.endpoint, endpoint)) return undefined;
  const message = `${identifier} is serving`;
  const notice = first ? ({ type: 'Normal', reason: 'Provisioned', message } as const) : undefined;
  const inherited = record.restore && { username, database: sqlDatabaseOf(claim, database) };
  const served = { servedAt: now, ...record, ...inherited, state: 'created', resourceId, arn, endpoint } as const;
  return progressing('Provisioning', message, !first, save('serving', served, { trustsListing: first, notice }));
}

/** Each stage is recorded after its call, so a crash only ever sends the same password again. */
function planReset(situation: Situation, record: ClaimRecord, database: Database): Plan | undefined {
  if (!record.reset) return undefined;
  const { attempts, claim } = situation;
  const resetting = (...steps: Step[]): Plan =>
    progressing(
      record.restore ? 'Provisioning' : 'ResettingPassword',
      `Giving ${database.identifier} a new password`,
      hasWorkingLogin(record),
      ...steps,
    );
  const finish = save('reset-finished', { ...record, reset: undefined });

  if (attempts.get('retire-password') === 'done') return resetting(finish);
  if (record.reset === 'due' && attempts.get('set-password') === 'done') {
    return resetting(save('reset-sent', { ...record, reset: 'sent' }));
  }
  if (database.passwordPending || healthOf(database).accepts === 'nothing') return resetting();
  if (record.engine === 'redis' && waitsWithDowntime(database) && !claim.spec.applyImmediately) {
    const message =
      'ElastiCache can change the lost token only along with the change that waits for the maintenance window; set spec.applyImmediately, or wait for the window';
    return refused({ reason: 'ResetNeedsDowntime', message }, false);
  }
  if (record.reset === 'due') return resetting(safe('set-password', { do: 'set-password' }));
  return resetting(record.engine === 'redis' ? safe('retire-password', { do: 'retire-password' }) : finish);
}

function planSeal({ attempts }: Situation, record: ClaimRecord): Plan | undefined {
  if (!record.restore) return undefined;
  const notice = {
    type: 'Normal',
    reason: 'Restored',
    message: `${record.identifier} is restored, with its own password`,
  } as const;
  const step =
    attempts.get('seal-restore') === 'done'
      ? save('restored', { ...record, restore: undefined }, { notice })
      : safe('seal-restore', { do: 'seal-restore' });
  return progressing('Provisioning', `Logging in to the restored ${record.identifier}`, false, step);
}
