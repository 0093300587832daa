import * as fc from 'fast-check';
import { EPISODES, type EpisodeName } from './applications/episodes.ts';
import { HOMES, suits } from './applications/homes.ts';
import { FAULTS, type FaultName } from './faults/faults.ts';
import { REGIONS } from './installation/installation.ts';
import { CLAIM_MOVES } from './tenants/claim-moves.ts';
import { WEBSITE_MOVES } from './tenants/website-moves.ts';

/** A round lasts this long, or until its faults have healed. So load stretches a run. */
export const ROUND_MS = 6000;
export const ROUNDS = 6;

/** `at` counts rounds from the first fault on; before 0 all is calm. `n`, from 0 to 5, varies what is done. */
export interface Planned<Name> {
  name: Name;
  at: number;
  n: number;
}

/** The story of one object: when it is created, and what is then done to it. */
export interface Script<Name> {
  createAt: number;
  moves: Planned<Name>[];
}

export interface ApplicationScript {
  namespace: string;
  episode: Planned<EpisodeName>;
  rotateAt: number;
  changeLoginsAt: number;
}

export interface Plan {
  applications: ApplicationScript[];
  editClassesAt: number;
  /** For each class, when a claim that has served is deleted. So no seed misses a kind of deletion. */
  deletionsAt: number[];
  claims: Script<keyof typeof CLAIM_MOVES>[];
  /** Claims whose engines really run. They are rotated, and never deleted. */
  rotated: Script<keyof typeof CLAIM_MOVES>[];
  websites: Script<keyof typeof WEBSITE_MOVES>[];
  faults: Planned<FaultName>[];
}

const n = fc.nat(5);
const between = (min: number, max: number): fc.Arbitrary<number> =>
  fc.integer({ min: min * 1000, max: max * 1000 - 1 }).map((thousandths) => thousandths / 1000);
const exactly = <T>(length: number, item: fc.Arbitrary<T>): fc.Arbitrary<T[]> =>
  fc.array(item, { minLength: length, maxLength: length });

function script<Name>(names: Name[], createAt: fc.Arbitrary<number>): fc.Arbitrary<Script<Name>> {
  // Short gaps make a move meet the work that the one before it began.
  const move = fc.record({ name: fc.constantFrom(...names), gap: fc.oneof(between(0, 0.2), between(0, 3)), n });
  return fc.tuple(createAt, fc.array(move, { minLength: 1, maxLength: 4 })).map(([createAt, moves]) => {
    let at = Math.max(0, createAt);
    return {
      createAt,
      moves: moves.map(({ gap, ...move }) => ({ ...move, at: Math.min((at += gap), ROUNDS - 0.01) })),
    };
  });
}

/** Every fault strikes in every run. Those of one list take different rounds, since they need the same target. */
function faults(): fc.Arbitrary<Planned<FaultName>[]> {
  const rounds = fc.shuffledSubarray([...Array(ROUNDS).keys()], { minLength: ROUNDS });
  const lists = FAULTS.map((list) =>
    fc.tuple(rounds, exactly(ROUNDS, fc.tuple(between(0, 0.3), n))).map(([order, draws]) =>
      Object.keys(list).map((name, place) => {
        const [offset = 0, n = 0] = draws[place] ?? [];
        return { name: name as FaultName, at: (order[place] ?? 0) + offset, n };
      }),
    ),
  );
  return fc.tuple(...lists).map((all) => all.flat().sort((a, b) => a.at - b.at));
}

/** Every episode is played in every run, each by another application. They begin early, so that they meet the faults. */
function applications(): fc.Arbitrary<ApplicationScript[]> {
  const homes = Object.entries(HOMES);
  const deals = fc
    .shuffledSubarray(Object.keys(EPISODES) as EpisodeName[], { minLength: homes.length })
    .filter((names) => homes.every(([, home], place) => suits(String(names[place]), home)));
  return deals.chain((names) =>
    fc.tuple(
      ...homes.map(([namespace], place) =>
        fc.record({
          namespace: fc.constant(namespace),
          episode: fc.record({ name: fc.constant(names[place] as EpisodeName), at: between(0, 2), n }),
          rotateAt: between(0, ROUNDS - 2),
          changeLoginsAt: between(0, ROUNDS - 2),
        }),
      ),
    ),
  );
}

/** The same seed gives the same plan. How it interleaves with the services' work is up to the machine. */
export async function planFor(seed: number, objects: number): Promise<Plan> {
  const namesOf = <Moves extends object>(moves: Moves): (keyof Moves)[] => Object.keys(moves) as (keyof Moves)[];
  const early = fc.constant(-1);
  const whenever = fc.oneof(early, between(0, ROUNDS - 1));
  const plans = fc.record({
    applications: applications(),
    deletionsAt: exactly(REGIONS.length, between(0, ROUNDS - 2)),
    editClassesAt: between(0, ROUNDS - 2),
    claims: exactly(
      objects,
      script<keyof typeof CLAIM_MOVES>(
        [...namesOf(CLAIM_MOVES).filter((name) => name !== 'rotate'), 'delete'],
        whenever,
      ),
    ),
    rotated: exactly(4, script<keyof typeof CLAIM_MOVES>(['rotate', 'rotate', 'rotate', 'spoilSecret'], early)),
    websites: exactly(objects, script(namesOf(WEBSITE_MOVES), whenever)),
    faults: faults(),
  });
  const [plan] = await fc.sample(fc.noBias(plans), { seed, numRuns: 1 });
  return plan as Plan;
}
