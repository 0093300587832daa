import { setTimeout as sleep } from 'node:timers/promises';
import { faultNamed } from './faults/faults.ts';
import type { Installation } from './installation/installation.ts';
import { ROUND_MS, ROUNDS, type Plan } from './plan.ts';
import type { Story } from './tenants/tenants.ts';

/** Plays the faults round by round, with the stories beside them. Once all are over, it resolves with when the last fault healed. */
export async function storm(
  installation: Installation,
  faults: Plan['faults'],
  stories: Story[],
  say: (line: string) => void,
): Promise<number> {
  const rounds = Array.from({ length: ROUNDS }, () => Promise.withResolvers<number>());
  const roundMs = ROUND_MS * installation.slowness;
  const over = new AbortController();

  async function reach(at: number): Promise<void> {
    const roundBegan = (await rounds[Math.floor(at)]?.promise) ?? 0;
    await sleep(Math.max(0, roundBegan + (at % 1) * roundMs - Date.now()));
  }

  async function tell(story: Story): Promise<void> {
    for (const { at, act } of story.filter(({ at }) => at >= 0)) {
      await reach(at);
      await act(over.signal);
    }
  }

  async function strike(): Promise<number> {
    for (const [round, { resolve }] of rounds.entries()) {
      resolve(Date.now());
      const due = faults.filter(({ at }) => Math.floor(at) === round);
      say(`round ${round + 1}: ${due.map(({ name }) => name).join(', ')}`);
      const struck = due.map(({ name, at, n }) => reach(at).then(() => faultNamed[name](installation, n)));
      await Promise.all([...struck, sleep(roundMs)]);
    }
    return Date.now();
  }

  const [healedAt] = await Promise.all([
    strike().finally(() => {
      over.abort();
    }),
    ...stories.map(tell),
  ]);
  return healedAt;
}
