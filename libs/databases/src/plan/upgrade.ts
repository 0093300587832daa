import type { DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { versionRefusal } from '../desired/policy.ts';
import { isAtLeast, isWithin, majorOf } from '../desired/versions.ts';
import { snapshotNameOf } from '../identity/names.ts';
import type { Database } from '../observed/database.ts';
import type { ClaimRecord } from '../vault/record.ts';
import type { Situation } from './situation.ts';
import { safe, save, type Refusal, type Step } from './steps.ts';

export interface UpgradePlan {
  /** The exact version that AWS should run or have pending, when that is ours to say. */
  version?: string;
  steps: Step[];
  refusal?: Refusal;
}

/** A raised `version` goes: choose a valid target, snapshot, then modify. A revert calls off what has not begun. */
export function planUpgrade(
  claim: DatabaseClaim,
  policy: DatabaseClass,
  record: ClaimRecord,
  database: Database,
): UpgradePlan {
  const { version: floor, engine } = claim.spec;
  const { version: running } = database.settings;
  const { version: pending } = database.pending;
  const { upgrade } = record;
  if (!running) return { steps: [] };

  const needed = floor !== undefined && !isAtLeast(running, floor);
  if (upgrade && needed && upgrade.floor === floor && upgrade.from === running) {
    return { version: upgrade.snapshotted ? upgrade.to : undefined, steps: [] };
  }
  if (upgrade && pending && isWithin(pending, upgrade.to)) {
    // ElastiCache reports three parts, but takes two.
    return { version: engine === 'redis' ? running.split('.', 2).join('.') : running, steps: [] };
  }
  if (upgrade) return { steps: [save('forget-upgrade', { ...record, upgrade: undefined })] };
  if (!needed || (pending && isAtLeast(pending, floor))) return { steps: [] };

  const refusal = versionRefusal(claim, policy);
  return refusal
    ? { steps: [], refusal }
    : { steps: [safe('choose-upgrade', { do: 'choose-upgrade', floor, running })] };
}

/** The nearest of AWS's `targets` that meets the floor or, for a bare major, that major's newest. */
export function chooseUpgrade(
  { unique }: Pick<Situation, 'unique'>,
  record: ClaimRecord,
  { floor, running }: { floor: string; running: string },
  targets: string[],
): NonNullable<ClaimRecord['upgrade']> | Refusal {
  const { engine } = record;
  const sorted = targets.toSorted((a, b) => Number(isAtLeast(a, b)) - Number(isAtLeast(b, a)));
  const fitting = sorted.filter((target) => isAtLeast(target, floor) && isWithin(target, majorOf(engine, floor)));
  const to = floor === majorOf(engine, floor) ? fitting.at(-1) : fitting[0];
  if (to) return { floor, from: running, to, snapshot: snapshotNameOf(record, 'upgrade', unique), snapshotted: false };
  const possible = sorted.length > 0 ? `choose from ${sorted.join(', ')}` : 'it offers no upgrade';
  return { reason: 'UpgradeImpossible', message: `AWS cannot upgrade ${engine} ${running} to ${floor}; ${possible}` };
}
