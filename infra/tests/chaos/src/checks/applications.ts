import { findCondition, keyOf } from '@chandler/kube';
import type { EndApplication, EndState, ForbiddenLogin, Observed } from '../record.ts';
import { isCurrent, standingOf } from './convergence.ts';

/** The cluster, and AWS's tags, must show what each application has in Git and nothing else. */
export function unsyncedApplications({ end }: { end: Observed }): string[] {
  return end.applications.flatMap((application) =>
    syncFaults(application, end).map((fault) => `${application.namespace} ${fault}`),
  );
}

function syncFaults({ namespace, stuck, claims, accesses, reads }: EndApplication, end: Observed): string[] {
  const inGit = [...claims, ...accesses];
  const objects = [...end.claims, ...end.accesses].filter(({ metadata }) => metadata.namespace === namespace);
  const unsettled = objects.flatMap((object) => {
    const { name } = object.metadata;
    if (!inGit.includes(name)) return `still has ${name}: ${standingOf(object)}`;
    const needed = claims.includes(name) ? ['Ready', 'Synced'] : ['Ready'];
    const busy = object.status && 'operation' in object.status;
    const settled = isCurrent(object) && needed.every((type) => findCondition(object, type)?.status === 'True');
    return settled && !busy && !object.status?.rotation?.previousEndsAt
      ? []
      : `has not settled ${name}: ${standingOf(object)}`;
  });
  const keys = claims.map((name) => keyOf({ namespace, name }));
  return [
    ...(stuck ? [`waited in vain for ${stuck}`] : []),
    ...unsettled,
    ...inGit.flatMap((name) => (reads.some((read) => read.name === name) ? [] : `has no Secret for ${name}`)),
    ...end.databases.flatMap(({ claim, identifier }) =>
      claim.startsWith(`${namespace}/`) && !keys.includes(claim) ? `has ${identifier} tagged for ${claim}` : [],
    ),
  ];
}

/** The claim's Secret leads to the right database, which has every row written to it. Its other Secrets read rows too. */
export function missingRows({ end }: { end: Pick<Observed, 'applications'> }): string[] {
  return end.applications.flatMap(({ namespace, claims: [claim], rows, reads, rolledBack }) => {
    const [first] = rows;
    if (!first) return `${namespace} wrote no row`;
    const served = reads.find(({ name }) => name === claim);
    return reads.flatMap((read) => {
      const secret = `the Secret of ${namespace}/${read.name}`;
      if (!read.rows) return `${secret} cannot read`;
      // Every snapshot and branch is made after the first row.
      if (!read.rows.includes(first.value)) return `${secret} leads to a database without the first row`;
      if (read !== served) {
        const follows = /^(branch|db-rollback)|\(reader\)$/.test(read.name) || read.address === served?.address;
        return follows ? [] : `${secret} has not followed the claim's`;
      }
      if ((read.address !== first.address) !== rolledBack)
        return `${secret} leads to ${rolledBack ? 'the database that was rolled back' : 'another database'}`;
      const missing = rows.filter(({ value, address }) => address === read.address && !read.rows?.includes(value));
      return missing.length === 0 ? [] : `${secret} misses rows: ${missing.length}`;
    });
  });
}

/** Every row that a database said was saved is within its owner's reach: through the Secret, or with Vault's logins. */
export function lostRows({ end }: { end: EndState }): string[] {
  return end.applications.flatMap(({ namespace, claims: [claim], rows, reads }) => {
    const served = reads.find(({ name }) => name === claim)?.rows ?? [];
    const reachable = new Set([...served, ...(end.rowsSetAside[namespace] ?? [])]);
    const lost = rows.filter(({ value }) => !reachable.has(value));
    return lost.length === 0 ? [] : `${namespace} has lost rows: ${lost.map(({ value }) => value).join(', ')}`;
  });
}

/** Only the server's own refusal counts: a server that is down shows nothing. */
function notRefused(attempts: ForbiddenLogin[]): string[] {
  return attempts.flatMap(({ what, answer }) => (answer === 'refused' ? [] : `${what} was not refused: ${answer}`));
}

export function survivingLogins({ end }: { end: Pick<Observed, 'applications'> }): string[] {
  return notRefused(end.applications.flatMap(({ endedLogins }) => endedLogins));
}

/** No tenant's login opens another's database, and no Secret reads another's rows. */
export function breaches({ end }: { end: EndState }): string[] {
  const seen = end.applications.flatMap(({ namespace, reads }) =>
    reads.flatMap(({ name, rows = [] }) =>
      rows.every((row) => row.startsWith(`${namespace}-`)) ? [] : `${namespace}/${name} reads another tenant's rows`,
    ),
  );
  return [...notRefused(end.loginsElsewhere), ...seen];
}
