import { describe, expect, test, vi } from 'vitest';
import { ADOPTION_TAG } from '../src/model/ownership.ts';
import { ENGINES, startInstallation, THERE } from './installation.ts';

const FIRST_LOGINS = { postgres: 'chandler_owner', mysql: 'chandler_app', redis: 'default' };
const ofMaster = { secretLogin: 'master' };
const asMaster = async (claim) => ({ ...claim.secret(), ...(await claim.resource()).master });

/** A claim whose database has been made, and is in this trouble before the operator first connects. */
async function inTroubleFromTheStart(it, trouble, spec) {
  const claim = it.apply(spec);
  await it.round();
  [...it.world.cloud.hosts.values()].at(-1).contents.trouble = trouble;
  await it.settle();
  return claim;
}

async function adopted(it, adopt = {}) {
  const claim = it.apply({ adopt: { identifier: 'legacy', passwordSecret: 'old', ...adopt } });
  const theirs = { identifier: 'legacy', engine: 'postgres', username: 'admin', settings: { storageGB: 20 } };
  claim.provider().seed({ ...theirs, tags: { [ADOPTION_TAG]: 'test/shop/db' } }, 'theirs');
  it.world.secrets.set('shop/old', { password: 'theirs' });
  await it.settle();
  return claim;
}

describe('a new claim', () => {
  test.for(ENGINES)('of %s in a rotating class is Ready with its lasting login, without a worker', async (engine) => {
    const it = startInstallation({ rotation: { every: '30d' } });
    it.stoppedLocks = ['credentials'];
    const claim = await it.claim({ engine });
    await it.wait('29d');
    expect([claim.secret().username, claim.isReady(), claim.status().operation]).toEqual([
      FIRST_LOGINS[engine],
      true,
      undefined,
    ]);
  });

  test('that cannot be reached names the way out, and takes it', async () => {
    const it = startInstallation();
    const claim = await inTroubleFromTheStart(it, 'unreachable');
    expect(claim.condition('Ready')).toMatchObject({
      reason: 'DatabaseUnreachable',
      message: expect.stringContaining('secretLogin: master'),
    });
    expect(claim.secret()).toBeUndefined();

    it.setClass(ofMaster);
    await it.settle();
    expect([claim.isReady(), claim.secret().username, claim.status().secretLogin]).toEqual([
      true,
      'chandler',
      'master',
    ]);
  });

  test('whose contents cannot be handed over gets the master, and says why', async () => {
    const claim = await inTroubleFromTheStart(startInstallation(), 'blocked');
    expect([claim.secret().username, claim.events('KeptMasterLogin').length]).toEqual(['chandler', 1]);
  });

  test('in a region with no known authority is refused before anything is made', async () => {
    const it = startInstallation();
    it.world.installation.authoritiesFor = () => '';
    expect([(await it.claim()).reason(), it.awsWrites()]).toEqual(['AuthorityUnknown', []]);
  });
});

test('with secretLogin: master, a database that is never rotated is never connected to', async () => {
  const it = startInstallation(ofMaster);
  const tryLogin = vi.spyOn(it.world.ports.sql, 'tryLogin');
  const claim = await it.claim();
  const secret = claim.secret();
  claim.editSecret({ password: 'guess' });
  await it.settle();
  expect([claim.secret(), tryLogin.mock.calls]).toEqual([secret, []]);
});

test("a claim keeps its Secret when its class's secretLogin changes", async () => {
  const it = startInstallation(ofMaster);
  const claim = await it.claim();
  const secret = claim.secret();
  it.setClass({});
  await it.wait('1d');
  expect(claim.secret()).toEqual(secret);
});

describe.for(ENGINES)('with %s', (engine) => {
  const secretLogins = engine === 'redis' ? ['application'] : ['application', 'master'];
  describe.for(secretLogins)('and secretLogin: %s', (secretLogin) => {
    const classSpec = { secretLogin };

    test.for([0, 2])(
      'a Vault that goes back to any moment of the rotations follows the Secret (%i hours on)',
      async (hours) => {
        const versions = [];
        const rotateTwice = async (it, claim) => {
          await claim.rotate();
          await it.wait('1h');
          await claim.rotate();
          await it.wait(`${hours * 3600 + 1}s`);
        };
        for (let back = 0; back === 0 || back < versions.length; back++) {
          const it = startInstallation(classSpec);
          const claim = await it.withRow({ engine });
          const seen = new Set([JSON.stringify(await claim.stored())]);
          it.invariant = async () => seen.add(JSON.stringify(await claim.stored()));
          await rotateTwice(it, claim);
          versions.splice(0, Infinity, ...seen);
          const secret = claim.secret();

          await claim.store(JSON.parse(versions[back]));
          it.invariant = async () => expect(await claim.logsIn(), `version ${back}`).toBe(true);
          await it.settle();
          await it.wait('2h');

          expect(claim.secret(), `version ${back}`).toEqual(secret);
          expect([claim.reason(), claim.condition('JobsHealthy').reason]).toEqual(['Provisioned', 'Idle']);
          expect(await claim.logsIn(await asMaster(claim))).toBe(true);
        }
      },
    );

    test('a password that someone changes is set back, with an Event', async () => {
      const it = startInstallation(classSpec);
      const claim = await it.withRow({ engine });
      it.setClass({});
      const secret = claim.secret();
      claim.contents().logins.set(secret.username, ['changed by hand']);
      await claim.check();
      expect([claim.secret(), await claim.logsIn(), claim.isReady()]).toEqual([secret, true, true]);
      expect(claim.events('LoginRepaired')).toHaveLength(1);
    });

    test('one annotation ends a leaked password and its sessions, even within a grace period', async () => {
      const it = startInstallation(classSpec);
      const claim = await it.withRow({ engine });
      const older = claim.secret();
      const leaked = await claim.rotate();
      claim.contents().sessions.push(older.username, leaked.username);

      await claim.annotate('leaked', 'today');

      expect(await Promise.all([older, leaked, claim.secret()].map((each) => claim.logsIn(each)))).toEqual([
        false,
        false,
        true,
      ]);
      expect([claim.contents().sessions, claim.status().rotation.leakAnswered]).toEqual([[], 'today']);
      // Nothing is left to undo: the next rotation has its grace period.
      const answered = claim.secret();
      await claim.rotate();
      expect(await claim.logsIn(answered)).toBe(true);
    });

    // Only AWS can change a redis token.
    test.skipIf(engine === 'redis')('a leak is answered although the thief has changed the password', async () => {
      const claim = await startInstallation(classSpec).withRow({ engine });
      const stolen = { ...claim.secret(), password: 'mine now' };
      claim.contents().logins.set(stolen.username, [stolen.password]);
      await claim.annotate('leaked', 'today');
      expect([await claim.logsIn(stolen), await claim.logsIn()]).toEqual([false, true]);
    });

    test('losing Vault with the annotations in place rotates nothing', async () => {
      const it = startInstallation(classSpec);
      const claim = await it.withRow({ engine });
      await claim.annotate('leaked', 'once');
      const secret = await claim.rotate();
      await claim.store(undefined);
      await it.settle();
      await it.wait('1d');
      expect([claim.secret(), await claim.logsIn()]).toEqual([secret, true]);
    });
  });

  test('an unreachable database is never taken for a refused password', async () => {
    const it = startInstallation();
    const claim = await it.withRow({ engine });
    const backup = await claim.stored();
    const secret = await claim.rotate();
    await it.wait('2h');
    const writes = it.awsWrites();

    claim.contents().trouble = 'unreachable';
    await claim.store(backup);
    await claim.check();

    expect([claim.secret(), claim.reason(), claim.isReady(), it.awsWrites()]).toEqual([
      secret,
      'DatabaseUnreachable',
      true,
      writes,
    ]);
  });

  test('a guest follows a rotation, and keeps a working Secret when Vault goes back', async () => {
    const it = startInstallation();
    const held = await it.withRow({ engine });
    const second = startInstallation({}, { cluster: THERE, beside: it });
    const guest = await second.claim({ engine });
    const backup = await held.stored();

    const secret = await held.rotate();
    await second.settle();
    expect(guest.secret()).toEqual(secret);

    await it.wait('2h');
    await held.store(backup);
    await second.settle();
    expect(guest.secret()).toEqual(secret);
  });
});

describe('the master', () => {
  test('is replaced once after it has been published, and its earlier password is kept for older snapshots', async () => {
    const it = startInstallation(ofMaster);
    const claim = await it.withRow();
    const { password } = claim.secret();
    for (let rotations = 0; rotations < 3; rotations++) {
      await claim.rotate();
      await it.wait('1h');
    }
    expect(it.awsWrites()).toEqual(['create', 'setPassword']);
    expect((await claim.resource()).master.formerPasswords).toEqual([password]);
  });

  test('is set again when a rotation finds it changed', async () => {
    const claim = await startInstallation().withRow();
    claim.contents().logins.set('chandler', ['changed by hand']);
    expect((await claim.rotate()).username).toBe('chandler_twin');
  });

  test('is set again when the end of a grace period finds it changed', async () => {
    const it = startInstallation();
    const claim = await it.withRow();
    const previous = claim.secret();
    await claim.rotate();
    claim.contents().logins.set('chandler', ['changed by hand']);
    await it.wait('1h');
    expect([await claim.logsIn(previous), it.awsWrites()]).toEqual([false, ['create', 'setPassword']]);
  });

  test('of an adopted database is set again only with consent, and a new one is taken from the Secret', async () => {
    const it = startInstallation();
    const claim = await adopted(it);
    claim.contents().logins.set('admin', ['newer']);
    await claim.check();
    expect([claim.reason(), claim.isReady(), it.awsWrites().includes('setPassword')]).toEqual([
      'LoginRefused',
      false,
      false,
    ]);

    claim.editSecret({ password: 'newer' });
    await it.settle();
    expect([claim.isReady(), (await claim.resource()).master.password]).toEqual([true, 'newer']);
  });

  test('is not reset over and over when that does not help', async () => {
    const it = startInstallation(ofMaster);
    const claim = await it.withRow();
    it.setClass({});
    it.invariant = () => claim.contents().logins.clear();
    it.invariant();
    await claim.check();
    expect([claim.reason(), it.awsWrites()]).toEqual(['LoginRefused', ['create', 'setPassword']]);
  });
});

describe('where the move from the master cannot be done whole', () => {
  test('a rotation waits, names the object, and changes nothing', async () => {
    const claim = await startInstallation(ofMaster).withRow();
    const secret = claim.secret();
    claim.contents().trouble = 'blocked';
    expect(await claim.rotate()).toEqual(secret);
    expect(claim.condition('JobsHealthy')).toMatchObject({
      reason: 'JobFailed',
      message: expect.stringContaining('cannot be handed over'),
    });
  });

  test('a rotation that waits is called off with its annotation', async () => {
    const it = startInstallation(ofMaster);
    const claim = await it.withRow();
    claim.contents().trouble = 'blocked';
    const secret = await claim.rotate();
    await claim.annotate('rotate', undefined);
    await it.wait('2h');
    expect([claim.condition('JobsHealthy')?.reason ?? 'Idle', claim.secret()]).toEqual(['Idle', secret]);
  });

  test("a leak does not wait for a failing rotation's next try", async () => {
    const it = startInstallation(ofMaster);
    const claim = await it.withRow();
    claim.contents().trouble = 'blocked';
    const leaked = await claim.rotate();
    await it.wait('2h');
    await claim.annotate('leaked', 'today');
    expect([await claim.logsIn(leaked), claim.status().rotation.leakAnswered]).toEqual([false, 'today']);
  });

  test('a leak is answered all the same', async () => {
    const claim = await startInstallation(ofMaster).withRow();
    const leaked = claim.secret();
    Object.assign(claim.contents(), { trouble: 'blocked', sessions: ['chandler'] });
    await claim.annotate('leaked', 'today');
    expect([await claim.logsIn(leaked), await claim.logsIn(), claim.contents().sessions]).toEqual([false, true, []]);
  });
});

test('a dropped database stalls its claim, across a restart, until it is back', async () => {
  const it = startInstallation();
  const claim = await it.withRow();
  claim.contents().trouble = 'no-database';
  await claim.check();
  it.restart();
  await it.settle();
  expect([claim.reason(), claim.isReady(), claim.condition('Degraded').status]).toEqual([
    'DatabaseDropped',
    false,
    'True',
  ]);

  claim.contents().trouble = undefined;
  await it.settle();
  expect(claim.isReady()).toBe(true);
});

test('a Secret that someone edits is put right, reachable or not', async () => {
  const it = startInstallation();
  const claim = await it.withRow();
  const secret = claim.secret();
  for (const trouble of [undefined, 'unreachable']) {
    claim.contents().trouble = trouble;
    for (const edit of [{ password: 'guess' }, await asMaster(claim)]) {
      claim.editSecret(edit);
      await it.settle();
      expect(claim.secret()).toEqual(secret);
    }
  }
});

test('with the record and the Secret both lost, the application gets a login again', async () => {
  const it = startInstallation();
  const claim = await it.withRow();
  claim.deleteSecret();
  await claim.store(undefined);
  await it.settle();
  expect([claim.secret().username, await claim.logsIn(), claim.contents().rows]).toEqual([
    'chandler_owner',
    true,
    ['precious'],
  ]);
});

describe('extensions', () => {
  test('are there before the first Secret, and one that leaves the list is not dropped', async () => {
    const it = startInstallation();
    const claim = await it.claim({ extensions: ['vector', 'citext'] });
    expect(it.shared.writes.indexOf('SQL createExtensions')).toBeLessThan(
      it.shared.writes.indexOf('Secret writeSecret'),
    );
    await claim.edit({ extensions: ['pg_trgm'] });
    expect(claim.contents().extensions).toEqual(['vector', 'citext', 'pg_trgm']);
  });

  test('are held to the class', async () => {
    const it = startInstallation();
    const claim = await it.claim({ extensions: ['dblink'] });
    expect([claim.reason(), it.awsWrites()]).toEqual(['ExtensionNotAllowed', []]);

    it.setClass({ allowedExtensions: ['dblink'] });
    await it.settle();
    await claim.edit({ extensions: ['dblink', 'citext'] });
    expect([claim.reason(), claim.isReady(), claim.contents().extensions]).toEqual([
      'ExtensionNotAllowed',
      true,
      ['dblink'],
    ]);
  });
});

test('a template that cannot be filled in is reported, and holds up no new password', async () => {
  const claim = await startInstallation().claim({ secret: { template: { DSN: '{{ pasword }}' } } });
  const before = claim.secret();
  expect([claim.reason(), claim.isReady()]).toEqual(['InvalidSecretTemplate', true]);
  expect(await claim.rotate()).not.toEqual(before);
});

test('a claim that is rotated on a schedule never holds the master, whatever its class prefers', async () => {
  const claim = await startInstallation({ secretLogin: 'master', rotation: { every: '30d' } }).claim();
  expect([claim.secret().username, claim.status().rotation.lastAt]).toEqual(['chandler_owner', undefined]);
});
