import type { DatabaseClaim } from './database-claim.ts';
import { DATABASE_GROUP } from './database-fields.ts';

export const CLAIM_FINALIZER = `${DATABASE_GROUP}/cleanup`;

/** One-off decisions. They are annotations so that a person can make them on a claim that Git keeps in sync. */
export const CLAIM_ANNOTATIONS = {
  deletionPolicy: `${DATABASE_GROUP}/deletion-policy`,
  holder: `${DATABASE_GROUP}/holder`,
  startEmpty: `${DATABASE_GROUP}/start-empty`,
  restore: `${DATABASE_GROUP}/restore`,
  rotate: `${DATABASE_GROUP}/rotate`,
  leaked: `${DATABASE_GROUP}/leaked`,
  deleteNow: `${DATABASE_GROUP}/delete-now`,
  moveTo: `${DATABASE_GROUP}/move-to`,
  skipFinalSnapshot: `${DATABASE_GROUP}/skip-final-snapshot`,
} as const;

export function classNameOf({ spec }: DatabaseClaim): string {
  return spec.className ?? spec.environment;
}

export function secretNameOf({ metadata }: Pick<DatabaseClaim, 'metadata'>): string {
  return `${metadata.name}-credentials`;
}

export function rollbackSecretNameOf({ metadata }: Pick<DatabaseClaim, 'metadata'>): string {
  return `${metadata.name}-rollback-credentials`;
}
