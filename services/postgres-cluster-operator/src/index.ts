import type { Operator } from '@chandler/controller';
import { postgresClusterController, type Settings } from './controller.ts';
import { OPERATOR } from './names.ts';

export const postgresClusterOperator: Operator<Settings> = { name: OPERATOR, controllers: [postgresClusterController] };
