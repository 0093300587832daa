import { classNameOf, type DatabaseClaim } from '@chandler/apis';
import { findCondition } from '@chandler/kube';
import { onlyObserves } from '../../core/annotations.ts';
import { CannotProceed } from '../../model/errors.ts';
import type { ClaimRef } from '../../model/names.ts';
import type { Records, Usage } from '../../model/ports.ts';
import { usageOf } from '../../model/usage.ts';

/** The claims beside `own` that serve although Vault has lost their record. Nothing announces such a loss. */
export async function unrecordedUsage(
  records: Records,
  claims: DatabaseClaim[],
  own: ClaimRef,
  recorded: Usage[],
): Promise<Usage[]> {
  const counted = new Set([own, ...recorded].map(({ name }) => name));
  const found: Usage[] = [];
  for (const claim of claims) {
    const { namespace, name, deletionTimestamp } = claim.metadata;
    if (namespace !== own.namespace || counted.has(name) || deletionTimestamp) continue;
    if (findCondition(claim, 'Ready')?.status !== 'True' || onlyObserves({ claim }) || claim.status?.movedTo) continue;
    // The status may be out of date, and the record say that the database has gone. A damaged one says nothing.
    const stored = await records.read({ namespace, name }).catch((error: unknown) => {
      if (!(error instanceof CannotProceed)) throw error;
    });
    if (stored?.record) {
      // It may also have been rebuilt since `recorded` was listed.
      const usage = usageOf({ namespace, name }, stored.record);
      if (usage) found.push(usage);
      continue;
    }
    const { storageGB, readReplicas = 0 } = claim.spec;
    const className = classNameOf(claim);
    found.push({ namespace, name, className, storageGB: storageGB * (1 + readReplicas), parameterGroups: [] });
  }
  return found;
}
