import { keyOf } from '@chandler/kube';
import type { Life, RunRecord } from '../record.ts';
import { databasesMade, type Made } from './made.ts';

/** No tenant asks for more than one replica of a database, or for more than one rollback. */
export function duplicates(record: Pick<RunRecord, 'awsWrites'>): string[] {
  return databasesMade(record).flatMap(({ kind, claim, source, identifier, createdAt }, place, made) => {
    const twin = made
      .slice(0, place)
      .filter((other) => other.kind === kind && other.claim === claim && other.source === source)
      .find((other) => (other.deletion?.at ?? Infinity) > createdAt);
    return twin ? `${claim} got ${identifier} while it had ${twin.identifier}` : [];
  });
}

/** A database may outlive its claim only if it is retained or waits out its delay, and Vault still has its password. */
export function orphans({ lives, end }: Pick<RunRecord, 'lives' | 'end'>): string[] {
  const claims = new Set(end.claims.map(({ metadata }) => keyOf(metadata)));
  const inAws = end.databases.flatMap(({ claim, identifier, passwords }) => {
    const record = end.records[claim];
    const own = lives.filter((life) => life.claim === claim);
    const asked =
      record?.state === 'retained'
        ? own.some(({ retain }) => retain)
        : record?.state === 'waiting' && Number(own.at(-1)?.delayMs) > 0;
    return claims.has(claim) || (asked && passwords.includes(String(record?.password)))
      ? []
      : `${identifier} has no claim, and its record is ${record?.state ?? 'missing'}`;
  });
  const used = new Set(end.applications.flatMap(({ reads }) => reads.map(({ address }) => address.split('/')[1])));
  return [
    ...inAws,
    ...end.hosted.flatMap((name) => (used.has(name) ? [] : `${name} on the shared server has no claim`)),
  ];
}

type Evidence = Pick<RunRecord, 'lives' | 'awsWrites' | 'writes' | 'end'>;

/** Judged by what the tenant had asked for at the moment when AWS was told. */
export function wrongDeletions(record: Evidence): string[] {
  const { lives, writes, end } = record;
  const secrets = writes.filter(({ to, path }) => to === 'kubernetes' && path.includes('/secrets/'));
  const existing = new Set(end.databases.flatMap(({ identifier, replicas }) => [identifier, ...replicas]));
  return databasesMade(record).flatMap((made) => {
    const { kind, claim, identifier, password, deletion } = made;
    if (!deletion) return existing.has(identifier) ? [] : `${identifier} vanished`;
    if (kind === 'replica') return replicaMayGo(made, record) ? [] : `the replica ${identifier} was still wanted`;

    const life = lifeBehind(claim, deletion.at, lives);
    if (!life?.releasedAt || life.releasedAt > deletion.at)
      return `${identifier} was deleted while its claim was protected or wanted`;
    if (life.retain) return `${identifier} was deleted though it was to be retained`;
    // Nobody can have put data in a database whose password no Secret has held.
    const served = secrets.some(({ body }) => body.includes(btoa(password)));
    if (served && deletion.at < life.releasedAt + life.delayMs)
      return `${identifier} was deleted before its delay ended`;

    const { snapshot } = deletion;
    if (!snapshot)
      return served && !life.skipSnapshot ? `${identifier} was deleted with neither a snapshot nor consent` : [];
    if (!end.awsSnapshots.includes(snapshot)) return `the final snapshot ${snapshot} is not available`;
    const stored = end.records[claim];
    const opens = stored && [stored.password, ...stored.earlier].includes(password);
    return opens ? [] : `Vault has lost the password of ${snapshot}`;
  });
}

/** The claim object of that moment or, if that came back only after the delay had ended, the one that it replaced. */
function lifeBehind(claim: string, at: number, lives: Life[]): Life | undefined {
  const [present, earlier] = lives.filter((each) => each.claim === claim && each.createdAt <= at).reverse();
  if (!earlier?.delayMs || earlier.retain || Number(present?.readyAt) <= at) return present;
  return Number(earlier.releasedAt) + earlier.delayMs <= (present?.appliedAt ?? Infinity) ? earlier : present;
}

/** A replica goes with its claim, without a delay. Its claim may be back by the time that AWS is told. */
function replicaMayGo({ claim, deletion }: Made, { lives, end }: Evidence): boolean {
  const application = end.applications.find(({ namespace }) => claim.startsWith(`${namespace}/`));
  if (application) return application.done.some((step) => /^delete|rename|rollback/i.test(step));
  return lives.some((life) => life.claim === claim && Number(life.releasedAt) <= Number(deletion?.at));
}
