import { AwsError, refusalFrom, type Database, type Refusal, type Site, type Step } from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { confirm } from './observe.ts';

type Change = Extract<
  Step,
  { do: 'create' | 'modify' | 'set-password' | 'retire-password' | 'tag' | 'untag' | 'delete' }
>;

export async function changeInAws(step: Change, pass: Pass): Promise<Refusal | undefined> {
  const { situation, services } = pass;
  const record = planned(situation.record);
  // AWS's answer depends on the request and on the database as it stands.
  const request = JSON.stringify([{ ...step, notice: undefined, trustsListing: undefined }, situation.seen?.database]);
  const known = services.past.rejectionOf(situation.id, step.id, request);
  if (known) return known;

  try {
    pass.learn(record, await send(step, pass.siteOf(record), pass), { wrote: true });
    services.past.noteWrite(situation.id);
    return undefined;
  } catch (error) {
    const answered = error instanceof AwsError && error.fault !== 'passing';
    if (step.do === 'create' && !answered) services.past.noteCreate(situation.id, 'unanswered');
    if (!answered) throw error;

    // Our picture was wrong. The planner decides again, beginning with whose database it is.
    if (error.fault === (step.do === 'create' ? 'exists' : 'not-found')) {
      await confirm(record, pass);
      return { reason: 'Provisioning', message: error.message, passes: true };
    }
    const refusal = refusalFrom(error, step, situation.seen?.database);
    if (!refusal) throw error;
    const final =
      refusal.reason !== 'AwsRejected' || services.past.noteRejection(situation.id, step.id, request, refusal);
    return final ? refusal : { reason: 'WaitingForAws', message: error.message, passes: true };
  }
}

function send(step: Change, { provider }: Site, { situation, context }: Pass): Promise<Database> {
  const { signal } = context;
  const { password } = planned(situation.record);
  if (step.do === 'create') return provider.create(step.creation, password, signal);
  const database = planned(situation.seen?.database);
  switch (step.do) {
    case 'modify':
      return provider.modify(database, step.settings, step.immediately, signal);
    case 'set-password':
      return provider.setPassword(database, password, signal);
    case 'retire-password':
      return planned(provider.retirePassword?.(database, password, signal));
    case 'tag':
      return provider.tag(database, step.tags, signal);
    case 'untag':
      return provider.untag(database, step.keys, signal);
    case 'delete':
      return provider.delete(database, step.deletion, signal);
  }
}
