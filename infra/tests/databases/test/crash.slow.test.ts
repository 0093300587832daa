import { crashPointsOf } from '@chandler/testing';
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { ENGINES, OPERATIONS, POSTGRES_OPERATIONS, runOperation } from './crash-points.ts';
import { useWorld } from './world.ts';

const WHOLE_MATRIX = process.env.CHANDLER_CHAOS === 'true';
const SEED = Number(process.env.CHANDLER_SEED ?? 1);

/** A crash stops a whole world's operator, and then mostly waits. So the whole matrix is spread over several worlds. */
const WORLDS = WHOLE_MATRIX ? 4 : 1;

const worlds = [];
const writesOf = new Map();
const casesOf = (engine, operations) => Object.keys(operations).map((operation) => ({ engine, operation }));
const CASES = [
  ...ENGINES.flatMap((engine) => casesOf(engine, OPERATIONS)),
  ...(WHOLE_MATRIX ? casesOf('postgres', POSTGRES_OPERATIONS) : []),
];

for (let started = 0; started < WORLDS; started++) {
  const options = { workers: 1, controllerManager: false, env: { CHANDLER_CALL_TIMEOUT: '3s' } };
  useWorld(options, (world) => worlds.push(world));
}

beforeAll(async () => {
  for (const engine of ENGINES) {
    const runs = CASES.filter((each) => each.engine === engine);
    const record = async (each, place) => writesOf.set(each, await runOperation(worlds[place % WORLDS], each));
    await Promise.all(runs.map(record));
  }
}, 600_000);

test('the recording finds writes to Kubernetes, Vault and AWS, in the safe order', () => {
  const order = (operation) =>
    writesOf.get(CASES.find((each) => each.operation === operation)).filter((name) => !/Event|status/.test(name));
  expect(order('create')).toEqual([
    'Kubernetes 1 finalizers',
    'Vault creating issuing',
    'AWS CreateDBInstance',
    'Vault serving issuing',
    'Vault serving issued',
    'Kubernetes Secret',
  ]);
  expect(order('delete')).toEqual([
    'AWS ModifyDBInstance',
    'Vault deleting issued',
    'AWS DeleteDBInstance',
    'Vault deleted issued',
    'Kubernetes 0 finalizers',
  ]);
});

test.for(CASES)(
  '$operation of $engine survives crashes at its writes',
  { timeout: 1_800_000 },
  async (each, { annotate }) => {
    const all = crashPointsOf(writesOf.get(each));
    const size = { minLength: 1, maxLength: 1 };
    const [sample] = await fc.sample(fc.subarray(all, size), {
      seed: SEED * CASES.length + CASES.indexOf(each),
      numRuns: 1,
    });

    const queue = (WHOLE_MATRIX ? all : sample).values();
    const failures = [];
    async function work(world) {
      for (const crash of queue) {
        const point = `${crash.mode}: ${crash.write}`;
        const struck = async () => (await runOperation(world, { ...each, crash })).includes(crash.write);
        try {
          const missed = !(await struck()) && !(await struck());
          // Only a report of a passing state may depend on timing.
          if (missed) expect(crash.write, 'a write that did not come again').toMatch(/^Kubernetes \w+ status/);
          await annotate(missed ? `${point} (missed)` : point);
        } catch (cause) {
          failures.push(new Error(point, { cause }));
        }
      }
    }
    await Promise.all(worlds.map(work));
    if (failures.length > 0) throw new AggregateError(failures, `${failures.length} of its crash points failed`);
  },
);

test('an operator that stores the password after the create passes a clean run, and fails the crash test', async () => {
  const [world] = worlds;
  const operator = { main: `${import.meta.dirname}/password-last.ts` };
  const creation = { engine: 'postgres', operation: 'create', operator };
  await world.restartOperator(operator);
  await runOperation(world, creation);

  const crash = { write: 'AWS CreateDBInstance', mode: 'killed after' };

  await expect(runOperation(world, { ...creation, crash })).rejects.toThrow('Vault has the first password');
});
