import { ACCESS_LEVELS, type DatabaseClaim } from '@chandler/apis';
import { shareFor } from '../features/shared/consent.ts';
import type { Effect } from './forecast.ts';

type Owner = Pick<DatabaseClaim, 'metadata'> & { spec: Pick<DatabaseClaim['spec'], 'sharedWith'> };

/** How much of the data a namespace may get at. */
function viewFor(owner: Owner, namespace: string): { logsIn: boolean; copies: boolean; mask: string } {
  const { allow = [], maskingSql = '' } = shareFor(owner, namespace) ?? {};
  const own = namespace === owner.metadata.namespace;
  return {
    logsIn: own || ACCESS_LEVELS.some((level) => allow.includes(level)),
    copies: own || allow.includes('copy'),
    mask: maskingSql.trim(),
  };
}

/** What `next` lets a namespace see of a database that `old` kept from it. */
export function exposuresBetween(old: Owner, next: Owner): Effect[] {
  const namespaces = [old, next].flatMap(({ spec }) => spec.sharedWith ?? []).map(({ namespace }) => namespace);
  return [...new Set(namespaces)].flatMap((namespace) => {
    const [had, has] = [viewFor(old, namespace), viewFor(next, namespace)];
    const loosens = had.copies && has.copies && had.mask !== '' && has.mask !== had.mask;
    const texts = [
      has.logsIn && !had.logsIn && `${namespace} may log in, and read the data without masking`,
      has.copies && !has.mask && !had.copies && !had.logsIn && `${namespace} may copy the data without masking`,
      // Only a person can tell whether other SQL hides as much.
      loosens && `the copies that ${namespace} makes are ${has.mask ? 'masked by other SQL' : 'no longer masked'}`,
    ];
    return texts.flatMap((text): Effect[] => (text ? [{ impact: 'exposing', text }] : []));
  });
}
