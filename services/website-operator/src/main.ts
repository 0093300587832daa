import { runOperator } from '@chandler/controller';
import { websiteOperator } from './index.ts';

await runOperator(websiteOperator);
