import type { Operator } from '@chandler/controller';
import { simplePodController } from './simple-pod-controller.ts';

export const simplePodOperator: Operator<unknown> = { name: 'simple-pod-operator', controllers: [simplePodController] };
