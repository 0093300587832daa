import { classNameOf, type DatabaseClaim, type DatabaseClass } from '@chandler/apis';
import type { Refusal } from '../plan/steps.ts';
import { MAX_REDIS_GB } from './node-types.ts';
import { isWithin } from './versions.ts';

/** Why the claim may not use its class at all, if so. */
export function classRefusal(claim: DatabaseClaim, policy: DatabaseClass | undefined): Refusal | undefined {
  const name = classNameOf(claim);
  if (!policy) {
    return { reason: 'ClassNotFound', message: `DatabaseClass ${name} does not exist; ask the platform team for it` };
  }
  const { namespace = '' } = claim.metadata;
  const allowed = policy.spec.namespaces?.some((pattern) =>
    pattern.endsWith('*') ? namespace.startsWith(pattern.slice(0, -1)) : namespace === pattern,
  );
  if (allowed !== false) return undefined;
  const message = `namespace ${namespace} may not use class ${name}; ask the platform team to allow it`;
  return { reason: 'NamespaceNotAllowed', message };
}

export function versionRefusal({ spec }: DatabaseClaim, policy: DatabaseClass): Refusal | undefined {
  const { engine, version } = spec;
  const allowed = policy.spec.engines?.[engine]?.versions;
  if (!version || !allowed || allowed.some((family) => isWithin(version, family))) return undefined;
  const message = `class ${policy.metadata.name} does not allow ${engine} ${version}; choose from ${allowed.join(', ')}`;
  return { reason: 'VersionNotAllowed', message };
}

export function memoryRefusal({ spec }: DatabaseClaim): Refusal | undefined {
  if (spec.engine !== 'redis' || spec.storageGB <= MAX_REDIS_GB) return undefined;
  const message = `storageGB ${spec.storageGB} exceeds the ${MAX_REDIS_GB} of the largest redis node; lower it`;
  return { reason: 'TooLarge', message };
}

/**
 * Why the namespace may not have a database of this size beside its others, if so.
 * A database that is `growing` already has its place, however the quota has shrunk since.
 */
export function quotaRefusal(
  policy: DatabaseClass,
  request: { namespace: string; storageGB: number; growing: boolean },
  others: readonly { storageGB: number }[],
): Refusal | undefined {
  const { claims = Infinity, storageGB: total = Infinity } = policy.spec.quota ?? {};
  const { namespace, storageGB, growing } = request;
  const by = `class ${policy.metadata.name}`;
  const reason = 'QuotaExceeded';
  if (!growing && others.length >= claims) {
    const excess = `this would be ${others.length + 1 - claims} too many`;
    const message = `${namespace} has ${others.length} of the ${claims} databases allowed by ${by}, so ${excess}; delete one or ask for more`;
    return { reason, message };
  }
  const left = Math.max(0, total - others.reduce((sum, other) => sum + other.storageGB, 0));
  if (storageGB <= left) return undefined;
  const message = `storageGB ${storageGB} exceeds the ${left} left to ${namespace} by ${by}, by ${storageGB - left}; lower it or ask for more`;
  return { reason, message };
}
