// AWS takes no preconditions, and finds a database or snapshot by its name. So a request to delete one, if it is held up
// on its way, would delete whichever has that name when it arrives. The record notes each such request until AWS has
// answered it. If no answer comes, the name is not used again until AWS would refuse the request as too old.
import { AwsError } from '../model/aws-error.ts';
import { planned } from '../model/errors.ts';
import { timestampOf } from '../model/intervals.ts';
import type { Role } from '../model/resource.ts';
import type { Run } from '../model/run.ts';
import type { Situation } from '../model/situation.ts';
import type { Write } from '../model/step.ts';
import type { Refusal } from '../model/verdict.ts';
import { backendAt } from './placement.ts';

/** AWS accepts a signed request for up to 15 minutes. The rest allows for a wait before signing, and for clocks that differ. */
export const REQUEST_LIFETIME_MS = 20 * 60_000;

/** Whether this write would do harm if it reached a later database of the same name. */
export function harmsIfLate(situation: Situation, role: Role, write: Write): boolean {
  if (write.do !== 'delete') return false;
  const { location, disposable, follows } = planned(situation.record?.resources[role]);
  const { shared, traits } = backendAt(situation, location);
  const scratch = disposable === true && !follows;
  if (shared || scratch) return false;
  // A request that names a final snapshot is refused once that snapshot exists.
  return !write.deletion.finalSnapshot || traits.deletesInParts === true;
}

/** Sends a delete once it has been noted. The note stays if no answer comes, or if this process dies. */
export async function whileNoted<Reply>(
  send: () => Promise<Reply>,
  { note, withdraw }: Record<'note' | 'withdraw', () => Promise<unknown>>,
): Promise<Reply> {
  await note();
  const reply = await send().catch(async (error: unknown) => {
    if (error instanceof AwsError && (error.wasRead || error.fault !== 'transient')) await withdraw();
    throw error;
  });
  await withdraw();
  return reply;
}

/** `whileNoted` for one of a claim's databases. */
export function sendDatabaseDelete<Reply>(run: Run, identifier: string, send: () => Promise<Reply>): Promise<Reply> {
  const { installation, record } = run.situation;
  const now = run.ports.now();
  const earlier = (record?.unansweredDeletes ?? []).filter(({ until }) => until > now);
  const others = earlier.filter((each) => each.identifier !== identifier);
  const save = (notes: typeof earlier): Promise<undefined> =>
    run.save({ ...planned(record), unansweredDeletes: notes.length > 0 ? notes : undefined });
  return whileNoted(send, {
    note: () => save([...others, { identifier, until: now + installation.requestLifetimeMs }]),
    withdraw: () => save(earlier),
  });
}

export function deleteInFlight(name: string, until: number): Refusal {
  const message = `AWS did not answer an earlier request to delete ${name}, and could still carry it out. Chandler waits until ${String(timestampOf(until))}, and then goes on by itself`;
  return { reason: 'DeleteInFlight', message };
}

/** Why no claim may rely on a database of this name just yet. */
export function lateDeleteRefusal({ record, now }: Situation, identifier: string): Refusal | undefined {
  const note = record?.unansweredDeletes?.find((each) => each.identifier === identifier && each.until > now);
  return note && deleteInFlight(identifier, note.until);
}
