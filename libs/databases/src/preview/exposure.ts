import { ACCESS_LEVELS, type DatabaseClaim } from '@chandler/apis';
import { shareFor } from '../features/shared/consent.ts';
import type { Effect } from './forecast.ts';

type Owner = Pick<DatabaseClaim, 'metadata'> & { spec: Pick<DatabaseClaim['spec'], 'sharedWith'> };

/** How much of the data a namespace may get at. */
function viewFor(owner: Owner, namespace: string): { logsIn: boolean; copies: 'none' | 'masked' | 'whole' } {
  const { allow = [], maskingSql } = shareFor(owner, namespace) ?? {};
  const own = namespace === owner.metadata.namespace;
  const copies = own || allow.includes('copy') ? (maskingSql ? 'masked' : 'whole') : 'none';
  return { logsIn: own || ACCESS_LEVELS.some((level) => allow.includes(level)), copies };
}

/** What `next` lets a namespace see of a database that `old` kept from it. */
export function exposuresBetween(old: Owner, next: Owner): Effect[] {
  const namespaces = [old, next].flatMap(({ spec }) => spec.sharedWith ?? []).map(({ namespace }) => namespace);
  return [...new Set(namespaces)].flatMap((namespace) => {
    const [had, has] = [viewFor(old, namespace), viewFor(next, namespace)];
    const texts = [
      has.logsIn && !had.logsIn && `${namespace} may log in, and read the data without masking`,
      has.copies === 'whole' && had.copies === 'masked' && `the copies that ${namespace} makes are no longer masked`,
      has.copies === 'whole' &&
        had.copies === 'none' &&
        !had.logsIn &&
        `${namespace} may copy the data without masking`,
    ];
    return texts.flatMap((text): Effect[] => (text ? [{ impact: 'exposing', text }] : []));
  });
}
