import { CLAIM_ANNOTATIONS, DATABASE_GROUP, type DatabaseClaim } from '@chandler/apis';
import { TAKEOVER_PATTERN } from './holder.ts';
import type { Refusal } from './steps.ts';

const RULES = new Map<string, [RegExp, string]>([
  [CLAIM_ANNOTATIONS.deletionPolicy, [/^Retain$/, 'Retain']],
  [CLAIM_ANNOTATIONS.holder, [TAKEOVER_PATTERN, "the UID of a cluster's kube-system namespace"]],
  [CLAIM_ANNOTATIONS.startEmpty, [/^[\w:.-]+$/, "the value that the claim's status gives"]],
  [CLAIM_ANNOTATIONS.restore, [/^[\w:.-]+$/, "the value that the claim's status gives"]],
  [CLAIM_ANNOTATIONS.rotate, [/^.{1,100}$/, 'any new text of up to 100 characters, such as the date']],
  [CLAIM_ANNOTATIONS.skipFinalSnapshot, [/^(true|false)$/, 'true or false']],
]);

/** A misspelt Retain must not end in a deletion, so nothing is done while one of our annotations is wrong. */
export function annotationRefusal({ metadata }: DatabaseClaim): Refusal | undefined {
  for (const [name, value] of Object.entries(metadata.annotations ?? {})) {
    if (!name.startsWith(`${DATABASE_GROUP}/`)) continue;
    const [pattern, expected] = RULES.get(name) ?? [];
    if (pattern?.test(value)) continue;
    const fault = expected ? `must be ${expected}` : `is not one of ${[...RULES.keys()].join(', ')}`;
    return { reason: 'InvalidAnnotation', message: `the annotation ${name} ${fault}; correct or remove it` };
  }
  return undefined;
}

export function asksToRetain({ metadata }: DatabaseClaim): boolean {
  return metadata.annotations?.[CLAIM_ANNOTATIONS.deletionPolicy] === 'Retain';
}

/** Consent to start empty names what is being given up, so that one left in Git does not cover a later loss. */
export function consentsToStartEmpty({ metadata }: DatabaseClaim, loss: string): boolean {
  return metadata.annotations?.[CLAIM_ANNOTATIONS.startEmpty] === loss;
}

export function consentsToRestore({ metadata }: DatabaseClaim, loss: string): boolean {
  return metadata.annotations?.[CLAIM_ANNOTATIONS.restore] === loss;
}

export function consentsToNoSnapshot({ metadata }: DatabaseClaim): boolean {
  return metadata.annotations?.[CLAIM_ANNOTATIONS.skipFinalSnapshot] === 'true';
}
