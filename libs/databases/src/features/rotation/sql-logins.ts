import { logsIn } from '../../core/known-logins.ts';
import { isChanging } from '../../model/health.ts';
import type { JobStep, Progress } from '../../model/job.ts';
import { newPassword } from '../../model/names.ts';
import { isResetting, withMasterPassword, withMasterPhase, type Resource } from '../../model/resource.ts';
import type { Login } from '../../model/sql-port.ts';
import { nextUsername } from '../logins/names.ts';
import { applicationLogin, currentLogin, IDLE, logins, sameLogin, withLogins, type Grace } from '../logins/state.ts';
import { onEachReader, readersOf } from '../replicas/sessions.ts';
import { isStillAskedFor } from './agenda.ts';
import { answersLeak, rotated } from './outcome.ts';

const issued = (resource: Resource, login: Login): Resource =>
  withLogins(resource, { application: { phase: 'issued', login } });

/** Gives the application a second password, and makes it current once it has logged in. */
export async function rotateLogin(step: JobStep): Promise<Progress> {
  const { resource } = step;
  const { rotation } = logins.of(resource);
  const published = currentLogin(resource);
  if (rotation.phase !== 'preparing') {
    const candidate = { username: nextUsername(resource.location, published.username), password: newPassword() };
    return step.save(withLogins(resource, { rotation: { phase: 'preparing', candidate } }));
  }
  return withLoginsChecked(step, answersLeak(step), () => issue(step, rotation.candidate, published));
}

async function issue(step: JobStep, candidate: Login, published: Login): Promise<Progress> {
  const { run, resource } = step;
  const { sql } = run.ports;
  const database = resource.databaseName ?? (await sql.findDatabase(step.master, 'app'));
  if (!database)
    throw new Error('this server has no database of its own, or several; set spec.databaseName in a new claim for it');
  const master = { ...step.master, database };
  const result = await sql.issueLogin(master, { login: candidate, published }, run.fence);
  if (result.kind === 'blocked') {
    if (answersLeak(step) || logins.of(resource).exposed) return replaceInPlace(step, candidate.password);
    if (isStillAskedFor(run.situation, resource)) throw new Error(result.message);
    return step.finish(withLogins(resource, { rotation: IDLE }));
  }
  if (!(await logsIn(sql, { ...master, ...candidate })))
    throw new Error(`the new login ${candidate.username} is refused`);
  return step.finish(rotated(step, issued({ ...resource, databaseName: database }, candidate)));
}

/** A credential that others have must end: if the application cannot move to another login, the one it has gets a new password. */
async function replaceInPlace(step: JobStep, password: string): Promise<Progress> {
  const { run, resource, master } = step;
  const own = applicationLogin(resource);
  // Retiring the master replaces its password.
  if (!own) return step.finish(rotated(step, resource));
  const login = { username: own.username, password };
  await run.ports.sql.repairLogin(master, { login }, run.fence);
  return step.finish(rotated(step, issued(resource, login)));
}

/** Ends the previous credential. If that was the master, the master gets a new password. */
export async function retireLogin(step: JobStep): Promise<Progress> {
  const { resource } = step;
  const { rotation } = logins.of(resource);
  if (resource.master.phase === 'replacing') return replaceMaster(step, resource.master.nextPassword);
  if (rotation.phase !== 'grace') return step.finish(resource);
  const urgent = rotation.urgent === true || answersLeak(step);
  return withLoginsChecked(step, urgent, () => retire(step, rotation, urgent));
}

async function retire(step: JobStep, rotation: Grace, urgent: boolean): Promise<Progress> {
  const { run, resource, master } = step;
  const { sql } = run.ports;
  const kept = applicationLogin(resource);
  // Of a user's two passwords the newer one stays, and that must be the Secret's.
  if (kept && rotation.recovered) await sql.repairLogin(master, { login: kept }, run.fence);
  const result = await sql.retireLogins(master, { kept }, run.fence);
  if (sameLogin(rotation.previous, resource.master)) {
    return step.save({ ...resource, master: { ...resource.master, phase: 'replacing', nextPassword: newPassword() } });
  }
  if (urgent || rotation.exposed) {
    const sessions = { includeMaster: rotation.previous.username === master.username };
    await sql.endSessions(master, sessions);
    const readers = await readersOf(step.record, {
      installation: run.situation.installation,
      ports: run.ports,
      signal: run.signal,
    });
    await onEachReader(sql, master, readers, (there) => sql.endSessions(there, sessions));
  }
  if (urgent) {
    // Whoever had the password may have changed the new one.
    if (kept && !(await logsIn(sql, { ...master, ...kept }))) await sql.repairLogin(master, { login: kept }, run.fence);
  } else if (result.kind === 'blocked') {
    throw new Error(`the previous credential has ended, but ${result.message}`);
  }
  return step.finish(withLogins(resource, { rotation: IDLE }));
}

async function replaceMaster(step: JobStep, password: string): Promise<Progress> {
  const { run, resource, master, provider } = step;
  const database = await step.database();
  if (isChanging(database)) return 'wait';
  // Only a login tells whether AWS has it: the request may have been lost, or only its reply.
  if (await logsIn(run.ports.sql, { ...master, password })) {
    return step.save(withMasterPassword(resource, password, { keepFormer: true }));
  }
  await provider.setPassword(database, password, run.signal);
  return 'wait';
}

/**
 * If the record's credential is refused, Vault may have gone back in time, and what we would end may be the only one
 * that works. The operator repairs that first. A refused master is set again.
 */
async function withLoginsChecked(step: JobStep, urgent: boolean, work: () => Promise<Progress>): Promise<Progress> {
  const { run, resource, master } = step;
  const { sql } = run.ports;
  if (isResetting(resource)) return 'wait';
  const current = currentLogin(resource);
  if (!urgent && !(await logsIn(sql, { ...master, ...current }))) {
    throw new Error(`the database refuses the stored password of ${current.username}, which is being repaired`);
  }
  const resetMaster = (): Promise<Progress> => step.save(withMasterPhase(resource, 'reset-due'));
  if (urgent) {
    if (!(await logsIn(sql, master))) return resetMaster();
    // A session of the leaked login could hold a lock that we need.
    await sql.endSessions(master, { includeMaster: sameLogin(current, master) });
    return work();
  }
  try {
    return await work();
  } catch (error) {
    // The work begins by logging in as the master, so a trial beforehand would only cost a connection.
    if ((await sql.tryLogin(master)).kind === 'refused') return resetMaster();
    throw error;
  }
}
