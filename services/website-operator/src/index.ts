import type { Operator } from '@chandler/controller';
import { websiteController } from './controller.ts';

export const websiteOperator: Operator<unknown> = { name: 'website-operator', controllers: [websiteController] };
