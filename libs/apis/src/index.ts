export { CLAIM_ANNOTATIONS, CLAIM_FINALIZER, classNameOf, DatabaseClaim } from './database-claim.ts';
export { DatabaseClass } from './database-class.ts';
export { DATABASE_GROUP, ENGINES, type Engine, type Environment, type Size } from './database-fields.ts';
export { DatabaseSnapshot } from './database-snapshot.ts';
export { KINDS } from './kinds.ts';
export { Website } from './website.ts';
