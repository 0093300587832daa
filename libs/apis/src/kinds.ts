import type { KindDefinition } from '@chandler/schema';
import { DatabaseClaim } from './database-claim.ts';
import { DatabaseClass } from './database-class.ts';
import { DatabaseSnapshot } from './database-snapshot.ts';
import { Website } from './website.ts';

/** Every kind. Tenants may write the namespaced ones; the cluster-scoped ones are the platform team's. */
export const KINDS: KindDefinition[] = [DatabaseClaim, DatabaseClass, DatabaseSnapshot, Website];
