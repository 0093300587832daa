import type { KindDefinition } from '@chandler/schema';
import * as kinds from './kinds.ts';

export { CLAIM_ANNOTATIONS, CLAIM_FINALIZER, classNameOf } from './database-claim.ts';
export { DATABASE_GROUP, ENGINES, type Engine, type Environment, type Size } from './database-fields.ts';
export * from './kinds.ts';

/** Every kind. Tenants may write the namespaced ones; the cluster-scoped ones are the platform team's. */
export const KINDS: KindDefinition[] = Object.values(kinds);
export { BINDABLE_KINDS, BINDING_DEFAULTS } from './website-databases.ts';
