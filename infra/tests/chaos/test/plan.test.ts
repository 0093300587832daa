import { expect, test } from 'vitest';
import { EPISODES } from '../src/applications/episodes.ts';
import { faultNamed } from '../src/faults/faults.ts';
import { planFor, ROUNDS } from '../src/plan.ts';

test('a seed fixes the plan, and every plan has every fault and every episode', async () => {
  const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => planFor(seed, 200)));

  expect(again).toEqual(first);
  expect(other.faults).not.toEqual(first.faults);
  for (const { faults, claims, websites, applications } of [first, other]) {
    expect(applications.map(({ episode }) => episode.name).sort()).toEqual(Object.keys(EPISODES).sort());
    expect([claims.length, websites.length]).toEqual([200, 200]);
    expect(faults.flatMap(({ name, at }) => (at < ROUNDS ? name : [])).sort()).toEqual(Object.keys(faultNamed).sort());
  }
});
