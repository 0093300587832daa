import { healthOf, logsIn, newPassword, waitsWithDowntime, type Database } from '@chandler/databases';
import type { Progress, Turn } from '../turn.ts';

/** Adds a second token. A group keeps two, so adding one again blindly would push out the one that clients use. */
export async function rotateToken(turn: Turn, request: string | undefined): Promise<Progress> {
  const { master, record, provider, signal } = turn;
  const { rotation = {}, username, password } = record;
  const { candidate } = rotation;
  if (!candidate) return turn.save({ rotation: { ...rotation, candidate: { username, password: newPassword() } } });

  const group = await settledGroup(turn);
  if (!group) return 'wait';
  if (await logsIn({ ...master, ...candidate })) {
    const rotated = { previous: { username, password }, rotatedAt: Date.now(), request };
    return turn.finish({ password: candidate.password, rotation: rotated });
  }
  await turn.fence();
  await provider.setPassword(withoutDowntime(group), candidate.password, signal);
  return 'wait';
}

export async function retireToken(turn: Turn): Promise<Progress> {
  const { master, record, provider, signal } = turn;
  const { previous, ...rotation } = record.rotation ?? {};
  const group = await settledGroup(turn);
  if (!group) return 'wait';
  if (!previous?.password || !(await logsIn({ ...master, password: previous.password })))
    return turn.finish({ rotation });
  await provider.retirePassword?.(withoutDowntime(group), record.password, signal);
  return 'wait';
}

async function settledGroup(turn: Turn): Promise<Database | undefined> {
  const group = await turn.database();
  return group.passwordPending || healthOf(group).passing ? undefined : group;
}

/** A token changes only with ApplyImmediately. */
function withoutDowntime(group: Database): Database {
  if (waitsWithDowntime(group))
    throw new Error('changing the token would set off the change that waits for the maintenance window');
  return group;
}
