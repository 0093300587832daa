import { DatabaseClaim } from '@chandler/apis';
import type { Operator } from '@chandler/controller';
import { Namespace } from '@chandler/kube';

/** It has no controller and writes nothing to the cluster: the operator owns status. */
export const databaseWorker: Operator = { name: 'database-worker', controllers: [], reads: [DatabaseClaim, Namespace] };
