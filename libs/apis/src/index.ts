import type { KindDefinition } from '@chandler/schema';
import * as kinds from './kinds.ts';

export {
  credentialUsesOf,
  credentialUseWatch,
  LONGEST_WAIT_FOR_PODS_MS,
  websitesBehind,
  type CredentialUse,
} from './credential-use.ts';
export { REQUESTED_BY_ANNOTATION } from './database-access.ts';
export {
  CLAIM_ANNOTATIONS,
  CLAIM_FINALIZER,
  classNameOf,
  rollbackSecretNameOf,
  secretNameOf,
} from './database-claim-names.ts';
export {
  ACCESS_LEVELS,
  DATABASE_GROUP,
  ENGINES,
  ENVIRONMENTS,
  SERVER_KINDS,
  SHARED_BACKEND,
  SIZES,
  type AccessLevel,
  type Engine,
  type Environment,
  type Size,
} from './database-fields.ts';
export { DATABASE_REASONS, type DatabaseReason } from './database-reasons.ts';
export { CHECK_ANNOTATION, OPERATOR_CHECKS, type CheckFault } from './installation-checks.ts';
export * from './kinds.ts';
export type { S3Location } from './postgres-backups.ts';
export { POSTGRES_ANNOTATIONS } from './postgres-cluster-names.ts';
export { BINDABLE_KINDS, BINDING_DEFAULTS } from './website-databases.ts';
export { SNAPSHOTS_KEPT } from './website-migration.ts';
export { AUTOSCALING_DEFAULTS } from './website-pods.ts';

/** Every kind. Tenants may write the namespaced ones; the cluster-scoped ones are the platform team's. */
export const KINDS: KindDefinition[] = Object.values(kinds);

/** Deleting one of these can end a database, so Argo CD is not allowed to, and a plan calls it destructive. */
export const KINDS_WITH_DATA: KindDefinition[] = [kinds.DatabaseClaim, kinds.PostgresCluster];
