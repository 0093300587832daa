import { healthOf, isAwsFault, ownershipTags, type ClaimRecord, type Task } from '@chandler/databases';
import type { Progress, Turn } from '../turn.ts';

type SnapshotTask = Extract<Task, { kind: 'snapshot' }>;

/** Enough to cover the moments before each DatabaseSnapshot shows that it has been taken. */
const REQUESTS_REMEMBERED = 20;

/** Takes one snapshot, whose name the operator chose, and waits until it is available. */
export async function snapshot(turn: Turn, task: SnapshotTask): Promise<Progress> {
  const { id, record, provider, signal } = turn;
  const { name, purpose } = task;
  const found = await provider.snapshots.find(name, signal);
  if (!found) {
    const database = await turn.database();
    if (healthOf(database).passing) return 'wait';
    await provider.snapshots
      .take(database, name, { ...record.classTags, ...ownershipTags(id, record) }, signal)
      .catch((error: unknown) => {
        // Another worker had this job too.
        if (!isAwsFault(error, 'exists')) throw error;
      });
    return 'wait';
  }

  if (found.source !== record.identifier) throw new Error(`a snapshot named ${name} exists, but is of ${found.source}`);
  if (found.status === 'failed') {
    await provider.snapshots.delete(name, signal);
    throw new Error(`AWS failed to take ${name}`);
  }
  if (found.status !== 'available') return 'wait';

  switch (purpose.for) {
    case 'request':
      return turn.finish({
        requestsServed: [...(record.requestsServed ?? []), purpose.uid].slice(-REQUESTS_REMEMBERED),
      });
    case 'upgrade':
      return turn.finish(
        record.upgrade?.snapshot === name ? { upgrade: { ...record.upgrade, snapshotted: true } } : {},
      );
    case 'schedule':
      return prune(turn, name, purpose);
  }
}

/** Runs only once the new snapshot is available, and knows no snapshots but those that this schedule took. */
async function prune(
  turn: Turn,
  name: string,
  { schedule, keep }: { schedule: string; keep: number },
): Promise<Progress> {
  const { record, provider, signal } = turn;
  const entry = record.schedules?.[schedule] ?? { taken: [] };
  const changed = (to: typeof entry): Partial<ClaimRecord> => ({ schedules: { ...record.schedules, [schedule]: to } });
  const [oldest, ...rest] = entry.taken;
  if (!oldest || entry.taken.length < keep)
    return turn.finish(changed({ lastAt: Date.now(), taken: [...entry.taken, name] }));
  await provider.snapshots.delete(oldest, signal);
  return turn.save(changed({ ...entry, taken: rest }));
}
