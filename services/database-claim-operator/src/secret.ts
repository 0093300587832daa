import { createHmac } from 'node:crypto';
import type { DatabaseClaim } from '@chandler/apis';
import { hasWorkingLogin, masterOf, mismatch, secretEntries } from '@chandler/databases';
import { isKubeError } from '@chandler/kube';
import type { Pass } from './pass.ts';

export function secretNameOf({ metadata }: DatabaseClaim): string {
  return `${metadata.name}-credentials`;
}

export interface Published {
  name: string;
  /** Changes with the Secret's login or endpoint, and gives neither away. */
  revision: string;
}

/** Copies the record into the claim's Secret, if its password is known to work. */
export async function publishSecret({ situation, context, services }: Pass): Promise<Published | undefined> {
  const { claim, record } = situation;
  const { deletionTimestamp, finalizers } = claim.metadata;
  // A database on its way out still serves the claim that had it, but is not handed to a new one.
  const leaving = record?.state === 'retained' || record?.state === 'deleting';
  const working = record?.state === 'created' || (leaving && claim.status?.location);
  if (!record || !working || !hasWorkingLogin(record) || mismatch(situation)) return undefined;
  // The garbage collector would delete it again. Its finalizer goes as soon as the Secret has, and that wakes us.
  if (finalizers?.includes('foregroundDeletion')) return undefined;

  const name = secretNameOf(claim);
  const entries = secretEntries({ ...masterOf(record, services.authoritiesFor(record)), ...record.rotation?.current });
  const data = Object.entries(entries).map(([key, value]) => [key, Buffer.from(value).toString('base64')] as const);
  try {
    const type = `servicebinding.io/${entries.type}`;
    await context.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, type, data: Object.fromEntries(data) });
    const key = record.vault + record.incarnation;
    return { name, revision: createHmac('sha256', key).update(String(entries.uri)).digest('hex').slice(0, 12) };
  } catch (error) {
    // Nothing can be made in a namespace that is being deleted, and that must not hide why the claim stays.
    if (deletionTimestamp && isKubeError(error, 403)) return undefined;
    throw error;
  }
}
