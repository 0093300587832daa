import { DatabaseClass } from '@chandler/apis';
import { defineController, type Outcome } from '@chandler/controller';
import { nextTurn } from '@chandler/databases';
import type { Services } from './services.ts';

export const classController = defineController({
  for: DatabaseClass,

  reconcile({ spec }, _context, { config }: Services): Promise<Outcome<DatabaseClass>> {
    const invalid = spec.snapshotSchedules?.find(({ cron }) => nextTurn(cron, Date.now()) === undefined);
    if (invalid) {
      const message = `The schedule ${invalid.name} takes no snapshots: "${invalid.cron}" is not a cron expression that ever fires`;
      return Promise.resolve({ state: 'stalled', reason: 'InvalidSchedule', message });
    }
    const region = spec.region ?? config.defaultRegion;
    return Promise.resolve(
      region
        ? { state: 'ready', reason: 'Accepted', message: `New databases are made in ${region}` }
        : { state: 'stalled', reason: 'RegionNotSet', message: "Set spec.region, or the operator's AWS_REGION" },
    );
  },
});
