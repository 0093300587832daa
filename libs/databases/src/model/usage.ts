import type { ClaimRef } from './names.ts';
import type { Usage } from './ports.ts';
import { parameterGroupsOf, storageOf, unlessDeleted, type ClaimRecord } from './record.ts';

/** Undefined once the database has gone, or belongs to another claim. */
export function usageOf({ namespace, name }: ClaimRef, record: ClaimRecord | undefined): Usage | undefined {
  const live = unlessDeleted(record);
  return (
    live && {
      namespace,
      name,
      className: live.className,
      storageGB: storageOf(live),
      parameterGroups: parameterGroupsOf(live),
    }
  );
}
