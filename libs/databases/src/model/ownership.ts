import { DATABASE_GROUP } from '@chandler/apis';
import { digestOf, type ClaimId } from './names.ts';

/** What a database says about whose it is. It outlives a lost Vault record, and any part may have been removed. */
export interface Ownership {
  installation?: string;
  /** The digest of the claim's id. */
  claim?: string;
  incarnation?: string;
  /** The id of the Vault that holds its password. */
  vault?: string;
  holder?: string;
}

type Stamp = Required<Pick<Ownership, 'incarnation' | 'vault' | 'holder'>>;
export type Tags = Record<string, string>;

const key = (name: string): string => `${DATABASE_GROUP}/${name}`;

const TAG = {
  installation: key('installation'),
  namespace: key('namespace'),
  claim: key('claim'),
  incarnation: key('incarnation'),
  vault: key('vault'),
  holder: key('holder'),
};

/** Someone with rights in AWS sets this tag, to the value of `adoptionTagFor`, to let one claim adopt the database. */
export const ADOPTION_TAG = key('adopt');

export function adoptionTagFor({ installation, namespace, name }: ClaimId): string {
  return `${installation}/${namespace}/${name}`;
}

export function installationTag(installation: string): Tags {
  return { [TAG.installation]: installation };
}

/** What a database is made with, and keeps, to say whose it is. */
export interface Marks {
  tags: Tags;
  /** For a service that lists no tags. */
  description: string;
}

export function claimMarks(id: ClaimId, stamp: Stamp): Marks {
  return { tags: ownershipTags(id, stamp), description: ownershipDescription(id, stamp) };
}

/** A disposable copy must never pass for a claim's own database, so it carries none of the claim's tags. */
export function companionMarks(installation: string, role: string, identifier: string): Marks {
  // Its name has the digest of the claim that it was made for, which may have been renamed since.
  const [, digest = ''] = identifier.split('-');
  return {
    tags: { [TAG.installation]: installation, [key(role)]: digest },
    description: `chandler-${role} ${installation} ${digest}`,
  };
}

function ownershipTags(id: ClaimId, { incarnation, vault, holder }: Stamp): Tags {
  return {
    [TAG.installation]: id.installation,
    [TAG.namespace]: id.namespace,
    [TAG.claim]: id.name,
    [TAG.incarnation]: incarnation,
    [TAG.vault]: vault,
    [TAG.holder]: holder,
  };
}

export function isOwnTag(name: string): boolean {
  return name.startsWith(key(''));
}

/** The claim that these tags name. */
export function claimInTags(tags: Tags): ClaimId | undefined {
  const [installation, namespace, name] = [tags[TAG.installation], tags[TAG.namespace], tags[TAG.claim]];
  return installation && namespace && name ? { installation, namespace, name } : undefined;
}

export function ownershipInTags(tags: Tags): Ownership {
  const [installation, incarnation, vault, holder] = [TAG.installation, TAG.incarnation, TAG.vault, TAG.holder].map(
    (name) => tags[name],
  );
  const named = claimInTags(tags);
  const claim = named && digestOf(named);
  return { installation, claim, incarnation, vault, holder };
}

function ownershipDescription(id: ClaimId, { incarnation, vault, holder }: Stamp): string {
  return ['chandler', id.installation, digestOf(id), incarnation, vault, holder].join(' ');
}

export function ownershipInDescription(description: string): Ownership | undefined {
  const [product, installation, claim, incarnation, vault, holder] = description.split(' ');
  return product === 'chandler' && holder ? { installation, claim, incarnation, vault, holder } : undefined;
}
