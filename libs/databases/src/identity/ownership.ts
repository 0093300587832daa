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

type Marks = Required<Pick<Ownership, 'incarnation' | 'vault' | 'holder'>>;
export type Tags = Record<string, string>;

const key = (name: string): string => `${DATABASE_GROUP}/${name}`;

/** Someone with rights in AWS sets this tag, to the value of `adoptionTagFor`, to let one claim adopt the database. */
export const ADOPTION_TAG = key('adopt');

export function adoptionTagFor({ installation, namespace, name }: ClaimId): string {
  return `${installation}/${namespace}/${name}`;
}

export function ownershipTags(id: ClaimId, { incarnation, vault, holder }: Marks): Tags {
  return {
    [key('installation')]: id.installation,
    [key('namespace')]: id.namespace,
    [key('claim')]: id.name,
    [key('incarnation')]: incarnation,
    [key('vault')]: vault,
    [key('holder')]: holder,
  };
}

export function ownershipInTags(tags: Tags): Ownership {
  const [installation, namespace, name, incarnation, vault, holder] = [
    'installation',
    'namespace',
    'claim',
    'incarnation',
    'vault',
    'holder',
  ].map((part) => tags[key(part)]);
  const claim = installation && namespace && name ? digestOf({ installation, namespace, name }) : undefined;
  return { installation, claim, incarnation, vault, holder };
}

/** ElastiCache lists no tags, so a replication group carries its ownership in its description too. */
export function ownershipDescription(id: ClaimId, { incarnation, vault, holder }: Marks): string {
  return ['chandler', id.installation, digestOf(id), incarnation, vault, holder].join(' ');
}

export function ownershipInDescription(description: string): Ownership | undefined {
  const [product, installation, claim, incarnation, vault, holder] = description.split(' ');
  return product === 'chandler' && holder ? { installation, claim, incarnation, vault, holder } : undefined;
}

/** A drill's scratch database must never pass for the claim's own, so it carries none of the claim's tags. */
export function drillMarks(id: ClaimId): { tags: Tags; description: string } {
  return {
    tags: { [key('installation')]: id.installation, [key('drill')]: digestOf(id) },
    description: `chandler-drill ${id.installation} ${digestOf(id)}`,
  };
}
