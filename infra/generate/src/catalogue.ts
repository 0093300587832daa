import { DatabaseClaim } from '@chandler/apis';
import { databaseClaimOperator } from '@chandler/database-claim-operator';
import { databaseWorker } from '@chandler/database-worker';
import type { KindDefinition } from '@chandler/schema';
import { websiteOperator } from '@chandler/website-operator';

export { KINDS } from '@chandler/apis';

/** Deleting one of these can delete data, so Argo CD is not allowed to. */
export const KINDS_WITH_DATA: KindDefinition[] = [DatabaseClaim];

/** Each also needs an entry in deploy/chart/services.yaml. */
export const OPERATORS = [databaseClaimOperator, databaseWorker, websiteOperator];
