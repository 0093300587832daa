import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Budget } from './budget.ts';
import { Inventory } from './inventory.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const MINUTE = 60_000;
const database = (identifier, status = 'available') => ({ identifier, status, tags: {} });

function setUp(...databases) {
  const list = vi.fn(async () => databases);
  const inventory = new Inventory({ list, intervalMs: MINUTE, signal: new AbortController().signal });
  const woken = [];
  const watches = ['a', 'b'].map((name) => inventory.watch(name, () => woken.push(name)));
  return { list, inventory, woken, watches };
}

test('sweeps once an interval for all its claims, and wakes only those whose database changed', async () => {
  const { list, woken } = setUp(database('a'), database('b'));
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  expect([list.mock.calls.length, woken]).toEqual([11, []]);

  list.mockResolvedValue([database('a')]);
  await vi.advanceTimersByTimeAsync(MINUTE);

  expect(woken).toEqual(['b']);
});

test('keeps up with the latest restorable moment, and wakes nobody for it', async () => {
  const { list, inventory, woken } = setUp({ ...database('a'), restorableUntil: 1 });
  list.mockResolvedValue([{ ...database('a'), restorableUntil: 2 }]);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect([inventory.knownAs('a').restorableUntil, woken]).toEqual([2, []]);
});

test("sweeps sooner while one of its claims' databases is changing, but not for someone else's", async () => {
  const [ours, theirs] = [setUp(database('a', 'creating')), setUp(database('other', 'creating'))];
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect([ours.list.mock.calls.length, theirs.list.mock.calls.length]).toEqual([13, 2]);
});

test('throws rather than answer from a failed sweep, and wakes everyone once each way', async () => {
  const { list, inventory, woken } = setUp(database('a'));
  await inventory.databases();

  list.mockRejectedValue(new Error('throttled'));
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  await expect(inventory.databases()).rejects.toThrow('throttled');
  expect(woken).toEqual(['a', 'b']);

  list.mockResolvedValue([database('a')]);
  await vi.advanceTimersByTimeAsync(MINUTE);
  const listing = await inventory.databases();
  expect([listing.get('a')?.identifier, listing.get('b')]).toEqual(['a', undefined]);
  expect(woken).toEqual(['a', 'b', 'a', 'b']);
});

test('keeps what it learned while a listing was under way', async () => {
  const { list, inventory } = setUp();
  await inventory.databases();
  const slow = Promise.withResolvers();
  list.mockReturnValueOnce(slow.promise);
  await vi.advanceTimersByTimeAsync(MINUTE);

  inventory.learn('a', database('a', 'creating'), { wrote: true });
  slow.resolve([]);
  await vi.advanceTimersByTimeAsync(0);

  expect((await inventory.databases()).get('a').status).toBe('creating');
});

test('stops sweeping when nobody watches, and starts afresh for the next claim', async () => {
  const { list, inventory, watches } = setUp(database('a'));
  await inventory.databases();
  for (const watch of watches) watch[Symbol.dispose]();
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  expect(list).toHaveBeenCalledOnce();

  list.mockResolvedValue([]);
  inventory.watch('a', () => undefined);

  expect((await inventory.databases()).get('a')).toBeUndefined();
});

/** An account in which every call takes from a real budget, and is counted. */
async function accountOf(size, { share = 0.5, most = 100 } = {}) {
  const { signal } = new AbortController();
  const aws = new Map(Array.from({ length: size }, (_, n) => [`old-${n}`, database(`old-${n}`)]));
  const budget = new Budget(share);
  const calls = { sweep: 0, poll: 0 };
  async function call(kind) {
    await budget.take(signal, 'read');
    calls[kind]++;
  }
  async function list() {
    for (let page = 0; page < Math.max(1, aws.size / 100); page++) await call('sweep');
    return [...aws.values()];
  }
  const poll = vi.fn(async (names) => {
    await call('poll');
    return names.flatMap((name) => aws.get(name) ?? []);
  });
  const inventory = new Inventory({ list, byName: { most, calls: 1, list: poll }, budget, intervalMs: MINUTE, signal });
  const woken = [];
  const watch = (name) => inventory.watch(name, ({ finished }) => woken.push(finished ? `${name} finished` : name));
  for (const name of aws.keys()) watch(name);
  await inventory.databases();

  const set = (name, status) => aws.set(name, database(name, status));
  async function write(name, status = 'creating') {
    if (!inventory.isWatched(name)) watch(name);
    await budget.take(signal);
    inventory.learn(name, set(name, status).get(name), { wrote: true });
  }
  async function callsIn(milliseconds) {
    Object.assign(calls, { sweep: 0, poll: 0 });
    await vi.advanceTimersByTimeAsync(milliseconds);
    return { ...calls };
  }
  return { aws, budget, inventory, poll, woken, set, write, callsIn };
}

test.for([0, 999])('learns within 700 ms that a lone create has finished, among %i databases', async (size) => {
  const { set, write, woken } = await accountOf(size);
  for (const takesMs of [1, 701, 4901, 5001, 59_999, 10 * MINUTE]) {
    await write('new');
    await vi.advanceTimersByTimeAsync(takesMs);
    set('new', 'available');
    await vi.advanceTimersByTimeAsync(700);
    expect(woken.splice(0), `after ${takesMs} ms`).toEqual(['new finished']);
  }
});

test('a create of ten minutes among 1,000 databases adds no sweep, and no poll once it is over', async () => {
  const { set, write, callsIn } = await accountOf(999);
  await write('new');
  const { sweep, poll } = await callsIn(10 * MINUTE);
  expect(sweep).toBe(100);
  expect(poll).toBeLessThan(1000);

  set('new', 'available');
  await callsIn(1000);
  expect(await callsIn(10 * MINUTE)).toEqual({ sweep: 100, poll: 0 });
});

test.for([
  ['a backup that AWS began', async ({ set }) => (set('old-0', 'backing-up'), vi.advanceTimersByTimeAsync(MINUTE))],
  ['a deletion', ({ write }) => write('old-0', 'deleting')],
  ['a create that is stuck', async ({ write }) => (await write('old-0'), vi.advanceTimersByTimeAsync(30 * MINUTE))],
  ['a create after a throttle', async ({ write, budget }) => (await write('old-0'), budget.throttled())],
  ['a write that AWS has yet to show', ({ write }) => write('old-0', 'available')],
])('polls only every five seconds for %s', async ([, arrange]) => {
  const account = await accountOf(1000);
  await arrange(account);
  expect(await account.callsIn(MINUTE - 1)).toEqual({ sweep: 0, poll: 11 });
});

test('takes one call in five seconds from a burst of creates, and soon sees the last one finish', async () => {
  const { set, write, callsIn, woken } = await accountOf(1000, { share: 1 });
  const made = Array.from({ length: 888 }, (_, n) =>
    write(`new-${n}`).then(() => setTimeout(set, 300, `new-${n}`, 'available')),
  );
  // The first poll has the 288 of the bucket's burst to ask about.
  await callsIn(7500);
  expect(await callsIn(40_000)).toEqual({ sweep: 0, poll: 8 });

  let left = made.length;
  for (const each of made) void each.then(() => left--);
  do await vi.advanceTimersByTimeAsync(10);
  while (left > 0);
  await vi.advanceTimersByTimeAsync(2300);
  expect(new Set(woken).size).toBe(888);
});

test('polls on spare budget only for as many as one listing takes', async () => {
  const { write, callsIn } = await accountOf(0, { most: 1 });
  await Promise.all([write('a'), write('b')]);
  expect(await callsIn(MINUTE)).toEqual({ sweep: 12, poll: 0 });
});

test('a poll that fails takes no database for absent, and gives way to a sweep', async () => {
  const { inventory, poll, set, write, woken, callsIn } = await accountOf(999);
  poll.mockRejectedValue(new Error('refused'));
  await write('new');
  await callsIn(4000);
  expect([(await inventory.databases()).get('new').status, woken, poll.mock.calls.length]).toEqual(['creating', [], 1]);

  set('new', 'available');
  expect(await callsIn(1000)).toEqual({ sweep: 10, poll: 0 });
  expect(woken).toEqual(['new finished']);
});

test('keeps what it learned while a poll was under way, and the databases that the poll did not ask for', async () => {
  const { inventory, poll, write } = await accountOf(2);
  const slow = Promise.withResolvers();
  poll.mockReturnValueOnce(slow.promise);
  await write('new');
  await vi.advanceTimersByTimeAsync(700);

  await write('new', 'deleting');
  slow.resolve([database('new')]);
  await vi.advanceTimersByTimeAsync(0);

  expect(inventory.known.map(({ status }) => status)).toEqual(['available', 'available', 'deleting']);
});
