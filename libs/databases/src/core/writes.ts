import { AwsError } from '../model/aws-error.ts';
import type { Database } from '../model/database.ts';
import { planned } from '../model/errors.ts';
import type { Provider } from '../model/provider.ts';
import type { Role } from '../model/resource.ts';
import type { Run } from '../model/run.ts';
import { attemptKey } from '../model/situation.ts';
import type { Intent, Step, StepOptions, Write } from '../model/step.ts';
import type { Refusal } from '../model/verdict.ts';
import { refusalFrom } from './aws-refusal.ts';
import { sendDatabaseDelete, harmsIfLate, lateDeleteRefusal } from './late-deletes.ts';
import { confirm } from './observe.ts';
import { restoreRefusal } from './restore-refusal.ts';

export function writeStep(id: string, intent: Intent, write: Write, options?: StepOptions): Step {
  return { id, intent, write, take: (run, role) => carryOut(id, write, run, role), ...options };
}

async function carryOut(stepId: string, write: Write, run: Run, role: Role): Promise<Refusal | undefined> {
  const { id, record, seen } = run.situation;
  const { requests } = run.ports;
  const { location, master } = planned(record?.resources[role]);
  const database = seen.get(role)?.database;
  const creates = write.do === 'create';
  // AWS's answer depends on the request and on the database as it stands.
  const [key, request] = [
    attemptKey(role, stepId),
    JSON.stringify([write, { ...database, restorableUntil: undefined }]),
  ];
  const known = requests.rejectionOf(id, key, request);
  if (known) return known;
  const unsafeName = creates && lateDeleteRefusal(run.situation, location.identifier);
  if (unsafeName) return unsafeName;

  try {
    const { provider } = run.siteOf(role, location);
    const { parameters } =
      write.do === 'create' ? write.creation.settings : write.do === 'modify' ? write.settings : {};
    if (parameters) await provider.parameterGroups?.ensure(id.installation, parameters, run.signal);
    const call = (): Promise<Database> => send(write, provider, database, master.password, run.signal);
    const written = await (harmsIfLate(run.situation, role, write)
      ? sendDatabaseDelete(run, location.identifier, call)
      : call());
    run.learn(role, location, written, { wrote: true });
    requests.noteWrite(id);
    return undefined;
  } catch (error) {
    const answered = error instanceof AwsError && error.fault !== 'transient';
    if (creates && !answered) requests.noteCreate(id, role, 'unanswered');
    if (!answered) throw error;

    // Our picture was wrong. The planner decides again, beginning with whose database it is.
    if (error.fault === (creates ? 'exists' : 'not-found')) {
      await confirm(run, role);
      return { reason: 'Provisioning', message: error.message };
    }
    const from = creates ? write.creation.from : undefined;
    const refusal = (await restoreRefusal(error, from, location, run)) ?? refusalFrom(error, write, database);
    if (!refusal) throw error;
    // A database may change between our read and our write, so a request about one must be rejected twice running.
    const believed =
      refusal.reason !== 'AwsRejected' || requests.noteRejection(id, key, request, refusal, { atOnce: creates });
    return believed ? refusal : { reason: 'WaitingForAws', message: error.message };
  }
}

function send(
  write: Write,
  provider: Provider,
  existing: Database | undefined,
  password: string,
  signal: AbortSignal,
): Promise<Database> {
  if (write.do === 'create') return provider.create(write.creation, password, signal);
  const database = planned(existing);
  switch (write.do) {
    case 'modify':
      return provider.modify(database, write.settings, write.immediately, signal);
    case 'complete':
      return planned(provider.complete?.(database, write.settings, signal));
    case 'set-password':
      return provider.setPassword(database, password, signal);
    case 'retire-password':
      return planned(provider.retirePassword?.(database, password, signal));
    case 'reboot':
      return planned(provider.reboot?.(database, signal));
    case 'tag':
      return provider.tag(database, write.tags, signal);
    case 'untag':
      return provider.untag(database, write.keys, signal);
    case 'delete':
      return provider.delete(database, write.deletion, signal);
  }
}
