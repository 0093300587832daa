import { credentialsOf } from '../../core/secret.ts';
import { withoutJob, withResource } from '../../model/record.ts';
import { withMasterPassword, withMasterPhase, type Resource } from '../../model/resource.ts';
import type { Run } from '../../model/run.ts';
import { wasReady, type Situation, type View } from '../../model/situation.ts';
import type { Login } from '../../model/sql-port.ts';
import { progressing, refused, save, step, type Plan, type Step } from '../../model/step.ts';
import { warning } from '../../model/verdict.ts';
import { isApplicationLogin } from './names.ts';
import { rememberedRotations } from './recovery.ts';
import { applicationLogin, currentLogin, IDLE, logins, previousLogin, withLogins } from './state.ts';
import { holdTrial, keepsSecret, needsTrial, trialOf, type Trial } from './trial.ts';

/** A reset that did not help is not repeated sooner than this. */
const RESET_AGAIN_MS = 3_600_000;
/** Logins are tried at the recorded endpoint, so none of this needs AWS. */
const IN_DATABASE = { trustsListing: true };

/** Tries the record's login when there is cause for doubt, and repairs the record or the login by what is found. */
export function planRepair(view: View): Plan | undefined {
  const { situation, record, resource, database } = view;
  // While a worker replaces the master that the Secret holds, either password may be the one.
  if (resource.master.phase === 'replacing' && !applicationLogin(resource)) return undefined;
  if (view.role !== record.serving || !needsTrial(situation, resource)) return undefined;
  const trial = trialOf(situation, resource);
  const repairing = (serving: boolean, next: Step): Plan =>
    progressing('RepairingLogin', `Checking the login to ${database.identifier}`, serving, next);
  if (!trial) {
    // A repair calls for another trial, which needs an id of its own.
    const attempt = step(
      `try-login ${situation.attempts.size}`,
      'read',
      (run) => holdTrial(resource, run),
      IN_DATABASE,
    );
    return repairing(wasReady(situation), attempt);
  }
  if (trial.newer) return repairing(true, followSecret(view, trial, trial.newer));

  const { result } = trial;
  switch (result.kind) {
    case 'accepted':
      return logins.of(resource).resetAt === undefined
        ? undefined
        : repairing(
            true,
            save('repaired', withResource(record, withLogins(resource, { resetAt: undefined })), IN_DATABASE),
          );
    case 'unreachable':
      return keepsSecret(situation, resource)
        ? refused(
            { reason: 'DatabaseUnreachable', message: `The Secret is left as it is, because ${result.message}` },
            wasReady(situation),
          )
        : undefined;
    case 'no-database': {
      const message = `${database.identifier} no longer has the database ${String(resource.databaseName)}. Roll the claim back, or create it again as the runbook says`;
      return refused({ reason: 'DatabaseDropped', message }, false);
    }
    case 'refused':
      return trial.masterRefused ? planReset(view, result.message) : repairing(false, resetLogin(view));
  }
}

/** The Secret holds a working credential that the record lacks, as after Vault was restored from its backup. */
function followSecret({ situation, record, resource }: View, trial: Trial, login: Login): Step {
  const remembered = rememberedRotations(situation);
  // The record's own credential, or the one before the Secret's, may still work.
  const mayLinger = trial.result.kind === 'accepted' || remembered.rotatedAt !== undefined;
  const rotation = mayLinger ? ({ phase: 'replaced', previous: trial.tried, recovered: true } as const) : IDLE;
  const updated = withLogins(resource, { ...remembered, rotation });
  const repaired = isApplicationLogin(login.username)
    ? withLogins(trial.masterRefused ? withMasterPhase(updated, 'reset-due') : updated, {
        application: { phase: 'issued', login },
      })
    : withMasterPassword(updated, login.password);
  const notice = warning(
    'RecordRepaired',
    "The Vault record lacked the Secret's credential, which works, and now has it",
  );
  return save('follow-secret', withoutJob(withResource(record, repaired), 'credentials'), { ...IN_DATABASE, notice });
}

/** Others may rely on the master of an adopted database, unless it has been rotated away from them. */
function mayResetMaster({ claim }: Situation, resource: Resource): boolean {
  return !resource.adopted || claim.spec.adopt?.resetPassword === true || !!applicationLogin(resource);
}

function planReset({ situation, record, resource, database }: View, refusal: string): Plan {
  if (!mayResetMaster(situation, resource)) {
    const message = `${refusal}. Put its present password in the Secret, or set spec.adopt.resetPassword to have the stored one set again`;
    return refused({ reason: 'LoginRefused', message }, false);
  }
  const { resetAt = -Infinity } = logins.of(resource);
  if (situation.now - resetAt < RESET_AGAIN_MS) {
    const message = `${refusal}, although AWS has set that password again. See whether the login is locked, or something else changes its password`;
    return refused({ reason: 'LoginRefused', message }, false);
  }
  const due = withLogins(withMasterPhase(resource, 'reset-due'), { resetAt: situation.now });
  const notice = warning('LoginRepaired', `${refusal}, so AWS sets the master's password again`);
  const reset = save('reset-master', withoutJob(withResource(record, due), 'credentials'), {
    notice,
    intent: 'change',
  });
  return progressing('RepairingLogin', `Repairing the login to ${database.identifier}`, false, reset);
}

function resetLogin({ situation, resource }: View): Step {
  const login = currentLogin(resource);
  const { username, password } = previousLogin(resource) ?? {};
  const beside = username && password ? { username, password } : undefined;
  const notice = warning('LoginRepaired', `The database refused ${login.username}, so its password was set again`);
  const repair = async (run: Run): Promise<undefined> => {
    await run.ports.sql.repairLogin(credentialsOf(situation, resource), { login, beside }, run.fence);
    await holdTrial(resource, run);
  };
  return step('repair-login', 'change', repair, { ...IN_DATABASE, notice });
}
