import type { DatabaseClaim } from '@chandler/apis';
import { mismatch, secretEntries } from '@chandler/databases';
import { isKubeError } from '@chandler/kube';
import type { Pass } from './pass.ts';

export function secretNameOf({ metadata }: DatabaseClaim): string {
  return `${metadata.name}-credentials`;
}

/** Copies the record into the claim's Secret, if its password is known to work. Resolves with the Secret's name if so. */
export async function publishSecret({ situation, context, services }: Pass): Promise<string | undefined> {
  const { claim, record } = situation;
  const { deletionTimestamp, finalizers } = claim.metadata;
  // A database on its way out still serves the claim that had it, but is not handed to a new one.
  const leaving = record?.state === 'retained' || record?.state === 'deleting';
  const working = record?.state === 'created' || (leaving && claim.status?.location);
  if (!record?.endpoint || !working || record.reset || mismatch(situation)) return undefined;
  // The garbage collector would delete it again. Its finalizer goes as soon as the Secret has, and that wakes us.
  if (finalizers?.includes('foregroundDeletion')) return undefined;

  const name = secretNameOf(claim);
  const entries = secretEntries({ ...record, ...record.endpoint, ca: services.authoritiesFor(record) });
  const data = Object.entries(entries).map(([key, value]) => [key, Buffer.from(value).toString('base64')] as const);
  try {
    const type = `servicebinding.io/${entries.type}`;
    await context.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, type, data: Object.fromEntries(data) });
    return name;
  } catch (error) {
    // Nothing can be made in a namespace that is being deleted, and that must not hide why the claim stays.
    if (deletionTimestamp && isKubeError(error, 403)) return undefined;
    throw error;
  }
}
