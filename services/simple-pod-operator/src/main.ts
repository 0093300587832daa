import { runOperator } from '@chandler/controller';
import { simplePodOperator } from './index.ts';

await runOperator(simplePodOperator);
