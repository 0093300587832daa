import type { Life, Observed, RunRecord } from '../record.ts';
import { breaches, lostRows, missingRows, survivingLogins, unsyncedApplications } from './applications.ts';
import { unconverged } from './convergence.ts';
import { duplicates, orphans, wrongDeletions } from './databases.ts';
import { leaks } from './leaks.ts';
import { earlyTakeovers, harmfulLateWrites, writesPastDeadline } from './lease.ts';
import { mismatchedSecrets } from './secrets.ts';

function crashes({ crashes, published }: RunRecord): string[] {
  return [...crashes, ...published.log.filter((line) => line.includes('has a bug'))];
}

/** These may fail for a while, as the services catch up. */
const EVENTUAL = { unconverged, mismatchedSecrets, unsyncedApplications, missingRows, survivingLogins };

export function stillAmiss(seen: { lives: Life[]; end: Observed }): string[] {
  return Object.values(EVENTUAL).flatMap((check) => check(seen));
}

/** Each is a pure function of the record, and gives a sentence for each violation. */
const CHECKS = {
  ...EVENTUAL,
  duplicates,
  orphans,
  wrongDeletions,
  lostRows,
  breaches,
  writesPastDeadline,
  earlyTakeovers,
  harmfulLateWrites,
  leaks,
  crashes,
};

/** The findings of each check that has any. */
export function findingsOf(record: RunRecord): Partial<Record<keyof typeof CHECKS, string[]>> {
  const all = Object.entries(CHECKS).map(([name, check]) => [name, check(record)] as const);
  return Object.fromEntries(all.filter(([, findings]) => findings.length > 0));
}
