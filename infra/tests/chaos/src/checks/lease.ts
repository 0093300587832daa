import type { ClaimRecord } from '@chandler/databases';
import type { RunRecord, Write } from '../record.ts';
import { lateWrites, renewalsIn, underLease } from './terms.ts';

type Evidence = Pick<RunRecord, 'writes'>;

function named({ by, to, method, path, body }: Write): string {
  const call = new URLSearchParams(body);
  return `${by}'s ${to === 'aws' ? [call.get('Action'), identifierIn(call)].join(' ') : `${method} ${path}`}`;
}

const identifierIn = (call: URLSearchParams): string | null =>
  call.get('DBInstanceIdentifier') ?? call.get('DBClusterIdentifier') ?? call.get('ReplicationGroupId');

/** A callback that began after the deadline can only have checked the lease after it, so it must send no write. */
export function writesPastDeadline({ writes }: Evidence): string[] {
  return underLease(writes).flatMap(({ write, renewal }) => {
    if (!renewal) return `${named(write)} was sent with no lease`;
    const pastMs = write.beganAt - renewal.deadline;
    return pastMs <= 0 ? [] : `${named(write)} began ${Math.ceil(pastMs)} ms after its deadline`;
  });
}

export function earlyTakeovers({ writes }: Evidence): string[] {
  return [...renewalsIn(writes).values()].flatMap((renewals) =>
    renewals.flatMap(({ by, at }, place) => {
      const last = renewals[place - 1];
      return last && last.by !== by && at < last.deadline ? `${by} took over before the deadline of ${last.by}` : [];
    }),
  );
}

/** A late write may succeed only if it could not undo the new leader's work. */
export function harmfulLateWrites({ writes }: Evidence): string[] {
  return lateWrites(writes).flatMap((write) => {
    const harm = write.acceptedAt && harmOf(write, writes);
    return harm ? `${named(write)} arrived after a takeover, and ${harm}` : [];
  });
}

function harmOf(write: Write, writes: Write[]): string | false {
  if (write.to === 'aws') return harmInAws(write, writes);
  const { metadata, preconditions, options } = JSON.parse(write.body) as Record<
    string,
    Record<string, unknown> | undefined
  >;
  const precondition = write.to === 'vault' ? options?.cas : (metadata?.resourceVersion ?? preconditions?.uid);
  return precondition === undefined && !write.path.includes('/events/') && 'had no precondition';
}

/** AWS takes no preconditions. Settings are put right again, so what counts is what cannot be: this must agree with Vault. */
function harmInAws({ body, deliveredAt = 0 }: Write, writes: Write[]): string | false {
  const call = new URLSearchParams(body);
  const identifier = String(identifierIn(call));
  // An instance of an Aurora cluster holds no data, and is replaced.
  if (writes.some((each) => each.to === 'aws' && addsToCluster(new URLSearchParams(each.body), identifier)))
    return false;
  const record = writes
    .filter(
      ({ to, path, acceptedAt }) => to === 'vault' && path.includes('/claims/') && Number(acceptedAt) <= deliveredAt,
    )
    .filter((each) => each.body.includes(`"identifier":"${identifier}"`))
    .map((each) => (JSON.parse(each.body) as { data: ClaimRecord }).data)
    .findLast(({ movedTo }) => !movedTo?.complete);
  const { master, life } =
    Object.values(record?.resources ?? {}).find(({ location }) => location.identifier === identifier) ?? {};
  const password = call.get('MasterUserPassword') ?? call.get('AuthToken');
  if (password && (master?.password !== password || life?.phase === 'deleted'))
    return 'set a password that Vault no longer held for a database';
  const deletes = /^Delete(DBInstance|DBCluster|ReplicationGroup)$/.test(call.get('Action') ?? '');
  return deletes && life?.phase !== 'deleting' && 'deleted a database that was to stay';
}

const addsToCluster = (call: URLSearchParams, identifier: string): boolean =>
  call.has('DBClusterIdentifier') && call.get('DBInstanceIdentifier') === identifier;
