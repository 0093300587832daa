import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { startInstallation, THERE } from './installation.ts';

const SERVER = { namespace: 'platform', name: 'dev' };
const onServer = { className: 'preview', storageGB: 1 };
const GUEST = { namespace: 'guest' };
const sharing = (maskingSql) => ({ sharedWith: [{ ...GUEST, allow: ['read-write', 'copy'], maskingSql }] });
const branchOf = (name) => ({ ...onServer, restoreFrom: { claim: name, namespace: 'shop' } });

function start(classSpec = {}, options = undefined) {
  const it = startInstallation({}, options);
  it.setClass({ server: SERVER, ...classSpec }, 'preview');
  it.hosted = () => [
    ...it.world.cloud.siteOf({ backend: 'shared', region: 'DatabaseClaim/platform/dev' }).provider.servers.values(),
  ];
  return it;
}

/** `act` only changes things, and returns the check. The operator then runs, and crashes. */
const OPERATIONS = {
  create(it) {
    const other = it.apply(onServer, { name: 'other' });
    return async () => expect([await other.logsIn(), it.hosted().length]).toEqual([true, 2]);
  },
  rotate(it, claim) {
    const before = claim.secret();
    claim.mark('rotate', 'now');
    return async () => expect([await claim.logsIn(), await claim.logsIn(before)]).toEqual([true, false]);
  },
  'delete, and return'(it, claim) {
    const secret = claim.secret();
    claim.terminate();
    return async () => {
      expect([claim.exists(), await claim.logsIn(secret)]).toEqual([false, false]);
      const back = await claim.reapply();
      expect([back.secret(), await back.logsIn(), back.contents().rows]).toEqual([secret, true, ['precious']]);
    };
  },
  'delete now'(it, claim) {
    claim.mark('deleteNow', 'db');
    claim.terminate();
    return () => expect([claim.exists(), it.hosted()]).toEqual([false, []]);
  },
  'branch, with masking'(it) {
    const branch = it.apply(branchOf('db'), GUEST);
    it.invariant = () => branch.secret() && expect(branch.contents().rows).toEqual(['masked']);
    return async () => expect(await branch.logsIn()).toBe(true);
  },
  'move to an instance'(it) {
    const large = it.apply({ restoreFrom: { claim: 'db' } }, { name: 'large' });
    return () =>
      expect([large.status().location.backend, large.contents().rows]).toEqual(['rds-instance', ['precious']]);
  },
  expire(it) {
    it.setClass({ server: SERVER, deletionDelay: '0s' }, 'preview');
    const branch = it.apply({ ...branchOf('db'), expiresAfter: '1h' }, GUEST);
    return () => expect([branch.reason(), branch.secret(), it.hosted().length]).toEqual(['Expired', undefined, 1]);
  },
  'grant, and rotate on a schedule'(it, claim) {
    const access = it.access(claim, { rotation: { every: '90m', grace: '1m' } }, GUEST);
    const seen = new Map();
    it.invariant = async () => {
      if (access.secret)
        expect(await claim.logsIn(seen.set(access.secret.password, access.secret).get(access.secret.password))).toBe(
          true,
        );
    };
    return async () => expect([seen.size > 1, await claim.logsIn([...seen.values()][0])]).toEqual([true, false]);
  },
  ...Object.fromEntries(
    Object.entries({
      'delete an access': (access) => access.terminate(),
      'lose an access': (access) => access.vanish(),
      'withdraw consent': (_, claim) => claim.change({ sharedWith: [] }),
      'answer a leak': (access) => (access.object.metadata.annotations[CLAIM_ANNOTATIONS.leaked] = 'now'),
    }).map(([name, end]) => [
      name,
      async (it, claim) => {
        const access = it.access(claim, {}, GUEST);
        await it.settle();
        const { secret } = access;
        claim.contents().sessions.push(secret.username);
        end(access, claim);
        return async () =>
          expect([await claim.logsIn(secret), claim.contents().sessions, await claim.logsIn()]).toEqual([
            false,
            [],
            true,
          ]);
      },
    ]),
  ),
};

describe.for(['postgres', 'mysql'])(
  'with %s on a shared server, a crash before or after any write spoils nothing of',
  (engine) => {
    async function run(act, crash) {
      const it = start();
      const apply = it.apply;
      it.apply = (spec, options) => apply({ engine, ...spec }, options);
      const check = await act(it, await it.withRow({ ...onServer, ...sharing('masked') }));
      const first = it.shared.writes.length;
      it.shared.crash = crash && { ...crash, at: first + crash.at };
      await it.settle();
      await it.wait('2h');
      await it.wait('2h');
      const writes = it.shared.writes.slice(first);
      it.shared.crash = undefined;
      await check();
      return writes;
    }

    test.for(Object.keys(OPERATIONS))('%s', async (name) => {
      const places = (await run(OPERATIONS[name])).flatMap((write, at) => (write.startsWith('Secret') ? [] : at));
      expect(places.length).toBeGreaterThan(1);
      for (const at of places) {
        for (const lands of [false, true]) {
          await run(OPERATIONS[name], { at, lands }).catch((cause) =>
            Promise.reject(new Error(`at write ${at}`, { cause })),
          );
        }
      }
    });
  },
);

test.for([
  [{ size: 'large' }, 'spec.size'],
  [{ version: '17' }, 'spec.version'],
  [{ databaseName: 'shop' }, 'spec.databaseName'],
  [{ adopt: { identifier: 'theirs' } }, 'spec.adopt'],
  [{ readReplicas: 1 }, 'spec.readReplicas'],
  [{ restoreFrom: { snapshot: 'nightly' } }, 'a snapshot'],
  [{ engine: 'redis' }, 'redis'],
  [{}, "the class's multiAZ", { multiAZ: true }],
  [{}, "the class's secretLogin", { secretLogin: 'master' }],
])('%j is refused on a shared server, with the reason', async ([spec, what, classSpec]) => {
  const it = start(classSpec);
  const claim = await it.claim({ ...onServer, ...spec });
  expect([claim.condition('Stalled').message, it.awsWrites()]).toEqual([
    expect.stringContaining(`${what} does not apply`),
    [],
  ]);
});

test('a database is dropped only once its delay has passed and a backup holds its last state', async () => {
  const it = start();
  it.world.cloud.backupLagMs = 8 * 86_400_000;
  await (await it.withRow(onServer)).remove();
  await it.wait('7d');
  expect(it.hosted()).toHaveLength(1);
  await it.wait('25h');
  expect(it.hosted()).toEqual([]);
});

test('a class can waive that backup', async () => {
  const it = start({ server: { ...SERVER, waitForBackup: false }, deletionDelay: '0s' });
  it.world.cloud.backupLagMs = Infinity;
  await (await it.withRow(onServer)).remove();
  expect(it.hosted()).toEqual([]);
});

test('a database that outgrows its storageGB goes on serving, and says so', async () => {
  const it = start();
  const claim = await it.withRow(onServer);
  it.hosted()[0].database.usage = { bytes: 1.5 * 2 ** 30, connections: 0 };
  await it.settle();
  expect([claim.reason(), claim.isReady()]).toEqual(['StorageExceeded', true]);
});

test('only a branch expires, and one that has expired comes back while its delay lasts', async () => {
  const it = start();
  const claim = await it.withRow(onServer);
  const branch = await it.claim({ ...branchOf('db'), expiresAfter: '1d' }, { name: 'branch' });
  branch.contents().rows.push('tried out');
  await claim.edit({ restoreFrom: { claim: 'branch' }, expiresAfter: '1h' });
  await it.wait('2d');
  expect([await claim.logsIn(), claim.reason(), branch.reason(), branch.secret()]).toEqual([
    true,
    'RestoreRefused',
    'Expired',
    undefined,
  ]);
  await branch.edit({ expiresAfter: '3d' });
  expect([await branch.logsIn(), branch.contents().rows]).toEqual([true, ['precious', 'tried out']]);
});

describe('a copy whose masking has yet to run', () => {
  async function halfMade() {
    const it = start();
    const claim = await it.withRow({ ...onServer, ...sharing('fail') });
    const branch = await it.claim(branchOf('db'), GUEST);
    expect([branch.reason(), branch.secret()]).toEqual(['CopyFailed', undefined]);
    return { it, claim, branch };
  }

  test('gives no login, no copy and no restore, even if its record is lost', async () => {
    const { it, branch } = await halfMade();
    const access = it.access(branch, { level: 'owner' });
    const time = new Date(it.shared.now).toISOString();
    const copies = [{}, { time }].map((more, at) =>
      it.apply({ ...onServer, restoreFrom: { claim: 'db', ...more } }, { ...GUEST, name: `copy-${at}` }),
    );
    await it.settle();
    await branch.store(undefined);
    await branch.edit({ restoreFrom: undefined });
    expect([access.secret, branch.secret(), ...copies.map((copy) => copy.secret())].filter(Boolean)).toEqual([]);
  });

  test('is never made on an instance, whose backups would hold it', async () => {
    const { it } = await halfMade();
    const large = await it.claim({ ...branchOf('db'), className: 'staging' }, { ...GUEST, name: 'large' });
    expect([large.reason(), large.databases()]).toEqual(['RestoreRefused', []]);
  });
});

test("a database whose record is rebuilt is in sync, and stays on its class's rotation schedule", async () => {
  const it = start({ rotation: { every: '1d' } });
  const claim = await it.withRow(onServer);
  const { password } = claim.secret();
  await claim.store(undefined);
  await it.round();
  await it.round();
  expect([claim.reason(), claim.events('DriftCorrected'), claim.secret().password]).toEqual([
    'Provisioned',
    [],
    password,
  ]);
  await it.wait('2d');
  expect([claim.secret().password === password, await claim.logsIn()]).toEqual([false, true]);
});

test('a finished copy is not made again when Vault goes back to before it', async () => {
  const it = start();
  await it.withRow(onServer);
  it.stoppedLocks = ['copy'];
  const branch = await it.claim(branchOf('db'), { name: 'branch' });
  const early = structuredClone(await branch.stored());
  it.stoppedLocks = [];
  await it.settle();
  branch.contents().rows.push('newer');
  await branch.store(early);
  await it.settle();
  expect([branch.reason(), branch.contents().rows]).toEqual(['Provisioned', ['precious', 'newer']]);
});

describe('an access', () => {
  test('is refused for redis, and as the owner while the application has the master', async () => {
    const it = startInstallation({ secretLogin: 'master' });
    const [cache, claim] = [await it.claim({ engine: 'redis' }, { name: 'cache' }), await it.claim()];
    const accesses = [
      it.access(cache, {}),
      it.access(claim, { level: 'owner' }, { name: 'a' }),
      it.access(claim, {}, { name: 'b' }),
    ];
    await it.settle();
    expect(accesses.map(({ reason }) => reason)).toEqual(['AccessRefused', 'AccessRefused', 'Granted']);
  });

  test('follows a rename with its password, and ends when the database leaves the namespace', async () => {
    const it = startInstallation();
    const claim = await it.withRow({ environment: 'production' });
    const access = it.access(claim, {});
    await it.settle();
    const { secret } = access;
    await claim.remove();
    const renamed = await it.claim({ environment: 'production', movedFrom: { name: 'db' } }, { name: 'new' });
    expect([access.reason, access.secret, await renamed.logsIn(secret)]).toEqual(['Granted', secret, true]);

    await renamed.annotate('moveTo', 'guest/db');
    await it.claim({ environment: 'production', movedFrom: { name: 'new', namespace: 'shop' } }, GUEST);
    expect([access.secret, await renamed.logsIn(secret)]).toEqual([undefined, false]);
  });

  test('has the same Secret in a second cluster, whose teardown ends nothing', async () => {
    const it = startInstallation();
    const there = startInstallation({}, { cluster: THERE, beside: it });
    const claim = await it.withRow();
    const [access, twin] = [it.access(claim, {}), there.access(there.apply(), {})];
    await it.settle();
    await there.settle();
    expect(twin.secret).toEqual(access.secret);
    twin.terminate();
    await there.settle();
    expect(await claim.logsIn(access.secret)).toBe(true);
  });

  test('keeps the password of its Secret when Vault goes back in time', async () => {
    const it = startInstallation();
    const claim = await it.withRow();
    const access = it.access(claim, { rotation: { every: '1d' } });
    await it.settle();
    const { records } = it.world.ports;
    const { record: early } = await records.readAccess(access.object.metadata);
    await it.wait('1d');
    await it.wait('2h');
    const { secret } = access;
    await records.writeAccess(
      access.object.metadata,
      early,
      (await records.readAccess(access.object.metadata)).version,
    );
    await it.settle();
    expect([access.secret, await claim.logsIn(secret)]).toEqual([secret, true]);
  });
});

test('in any history of sharing, a guest has no login without consent and no unmasked row, and the owner loses none', async () => {
  const MOVES = {
    share: ({ claim }) => claim.change(sharing('masked')),
    'share badly': ({ claim }) => claim.change(sharing('fail')),
    withdraw: ({ claim }) => claim.change({ sharedWith: [] }),
    ask: (scene) =>
      scene.accesses.push(scene.it.access(scene.claim, {}, { ...GUEST, name: `a${scene.accesses.length}` })),
    'force away': ({ accesses }) => accesses.at(-1)?.vanish(),
    branch: (scene) =>
      scene.branches.push(scene.it.apply(branchOf('db'), { ...GUEST, name: `b${scene.branches.length}` })),
    'drop a branch': ({ branches }) => branches.at(-1)?.terminate(),
    rotate: ({ it, claim }) => claim.mark('rotate', String(++it.shared.uniques)),
    delete: ({ claim }) => claim.terminate(),
    return: (scene) => (scene.claim = scene.claim.exists() ? scene.claim : scene.it.apply(scene.claim.object.spec)),
    'an hour': ({ it }) => (it.shared.now += 3_600_000),
  };
  const move = fc.record({
    name: fc.constantFrom(...Object.keys(MOVES)),
    rounds: fc.nat(3),
    crash: fc.option(fc.record({ at: fc.nat(5), lands: fc.boolean() })),
  });
  const history = fc.asyncProperty(fc.array(move, { minLength: 6, maxLength: 16 }), async (moves) => {
    const it = start();
    const scene = { it, claim: await it.withRow({ ...onServer, ...sharing('masked') }), accesses: [], branches: [] };
    const logins = new Set();
    it.invariant = () => {
      for (const { secret } of scene.accesses) if (secret) logins.add(secret);
      for (const branch of scene.branches) if (branch.secret()) expect(branch.contents().rows).toEqual(['masked']);
    };
    for (const { name, rounds, crash } of moves) {
      MOVES[name](scene);
      it.shared.crash = crash ? { ...crash, at: it.shared.writes.length + crash.at } : undefined;
      for (let round = 0; round < rounds; round++) await it.round();
    }
    it.shared.crash = undefined;
    await it.settle();
    MOVES.return(scene);
    await scene.claim.edit({ sharedWith: [] });
    expect([await scene.claim.logsIn(), scene.claim.contents().rows]).toEqual([true, ['precious']]);
    for (const login of logins) expect(await scene.claim.logsIn(login)).toBe(false);
  });
  await fc.assert(history, { seed: Number(process.env.CHANDLER_SEED ?? 1), numRuns: 60 });
});
