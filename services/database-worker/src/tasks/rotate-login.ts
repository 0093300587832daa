import { disableAppLogins, enableAppLogin, healthOf, logsIn, newPassword, otherAppLogin } from '@chandler/databases';
import type { Progress, Turn } from '../turn.ts';

/** Gives the idle one of the two application logins a new password, and makes it current once it has logged in. */
export async function rotateLogin(turn: Turn, request: string | undefined): Promise<Progress> {
  const { master, record } = turn;
  const { rotation = {} } = record;
  const { current, candidate } = rotation;
  if (!candidate) {
    const next = { username: otherAppLogin(current?.username), password: newPassword() };
    return turn.save({ rotation: { ...rotation, candidate: next } });
  }

  await enableAppLogin(master, candidate, turn.fence);
  if (!(await logsIn({ ...master, ...candidate }))) throw new Error(`the new login ${candidate.username} is refused`);
  const previous = { username: current?.username ?? master.username };
  return turn.finish({ rotation: { current: candidate, previous, rotatedAt: Date.now(), request } });
}

/** Ends the previous login, then replaces the master password, which the Secret held until the first rotation. */
export async function retireLogin(turn: Turn): Promise<Progress> {
  const { master, record, provider, signal } = turn;
  const { rotation = {} } = record;
  const { current, nextMaster } = rotation;
  if (!nextMaster) {
    await disableAppLogins(master, current?.username, turn.fence);
    return turn.save({ rotation: { ...rotation, nextMaster: newPassword() } });
  }

  const database = await turn.database();
  if (database.passwordPending || healthOf(database).passing) return 'wait';
  // Only a login tells whether AWS has it: the request may have been lost, or only its reply.
  if (await logsIn({ ...master, password: nextMaster })) {
    return turn.finish({ password: nextMaster, rotation: { ...rotation, previous: undefined, nextMaster: undefined } });
  }
  await provider.setPassword(database, nextMaster, signal);
  return 'wait';
}
