import type { Provider } from '../aws/provider.ts';
import { digestOf, type ClaimId } from '../identity/names.ts';
import { drillMarks } from '../identity/ownership.ts';
import type { Database } from '../observed/database.ts';
import { healthOf } from '../observed/health.ts';

/** One name for all of a claim's drills, so that whatever a crash leaves is found. No claim's name has this form. */
export function scratchIdentifier(id: ClaimId): string {
  return `ch-${digestOf(id)}-drill`;
}

/** The claim's scratch database. One of that name without our marks is never used or removed. */
export async function findScratch(provider: Provider, id: ClaimId, signal: AbortSignal): Promise<Database | undefined> {
  const scratch = await provider.find(scratchIdentifier(id), signal);
  const { tags, description } = drillMarks(id);
  const tagged = Object.entries(tags).every(([key, value]) => scratch?.tags?.[key] === value);
  return tagged || scratch?.settings.description === description ? scratch : undefined;
}

/** Takes the next step toward removing the scratch database. True once it is gone. */
export async function removeScratch(provider: Provider, id: ClaimId, signal: AbortSignal): Promise<boolean> {
  const scratch = await findScratch(provider, id, signal);
  if (scratch && !healthOf(scratch).passing) {
    await provider.delete(scratch, { finalSnapshot: undefined, keepBackups: false }, signal);
  }
  return !scratch;
}
