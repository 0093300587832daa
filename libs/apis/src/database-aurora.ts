import { field } from '@chandler/schema';
import * as z from 'zod';

const capacity = z.number().max(256);

const serverless = field(
  z.object({
    minACU: capacity
      .min(0)
      .describe(
        'The minimum capacity in Aurora capacity units, in steps of 0.5. With 0, a cluster pauses after five idle minutes.',
      ),
    maxACU: capacity
      .min(1)
      .describe('The maximum capacity in Aurora capacity units, each of which has about 2 GiB of memory.'),
  }),
  { rules: [{ rule: 'self.minACU <= self.maxACU', message: 'minACU must not exceed maxACU' }] },
);

export const aurora = z.object({
  serverless: serverless.optional().describe("Uses Aurora Serverless v2, instead of instances of the claim's size."),
});
