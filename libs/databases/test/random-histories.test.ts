import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENGINES, startInstallation } from './installation.ts';

const RUNS = process.env.CHANDLER_CHAOS === 'true' ? 5000 : 100;
const SEED = Number(process.env.CHANDLER_SEED ?? 1);

async function isAddingToken(claim) {
  const phase = (await claim.resource()).features.logins?.rotation.phase;
  return claim.object.spec.engine === 'redis' && ['preparing', 'replaced'].includes(phase);
}

/** Each takes a number from 1 to 3. */
const MOVES = {
  grow: ({ claim }, n) => claim.change({ storageGB: 20 * n }),
  hurry: ({ claim }, n) => claim.change({ applyImmediately: n > 1 }),
  upgrade: ({ claim, version }, n) => claim.change({ version: n > 1 ? version : undefined }),
  protect: ({ claim }, n) => claim.change({ deletionProtection: n > 1 }),
  delete: ({ claim }, n) => n === 1 && claim.terminate(),
  rotate: ({ claim, it }) => claim.mark('rotate', String(it.shared.uniques)),
  leak: ({ claim, it }) => claim.mark('leaked', String(it.shared.uniques)),
  snapshot: ({ claim }, n) => claim.requestSnapshot(`asked-${n}`),
  editClass: ({ it }, n) =>
    it.setClass({
      multiAZ: n > 1,
      tags: { [n]: 'x' },
      rotation: { every: `${n}h` },
      restoreDrills: { every: `${n}h` },
    }),
  removeClass: ({ it }) => it.deleteClass(),
  deleteSecret: (stage) => stage.secretIsOnlyCopy || stage.claim.deleteSecret(),
  timePasses: ({ it }, n) => (it.shared.now += n * 1_800_000),
  restart: ({ it }) => it.restart(),
  crashBefore: ({ it }, n) => (it.shared.crash = { at: it.shared.writes.length + n, lands: false }),
  crashAfter: ({ it }, n) => (it.shared.crash = { at: it.shared.writes.length + n, lands: true }),
  awsIsSlow: ({ it }, n) => (it.awsStandsStill = n === 1),
  workerIsAway: ({ it }, n) => (it.stoppedLocks = n === 1 ? ['credentials', 'snapshots', 'drill'] : []),
  tagsStripped: ({ claim, secretIsOnlyCopy }) =>
    !secretIsOnlyCopy && claim.database() && claim.changeInAws({ tags: {} }),
  backUpVault: async (stage) => (stage.backup = await stage.claim.stored()),
  async restoreVault(stage) {
    if (!stage.backup || !stage.claim.secret() || stage.claim.object.metadata.deletionTimestamp) return;
    stage.secretIsOnlyCopy = true;
    stage.scratchForgotten ||= 'drill' in (await stage.claim.record()).resources;
    stage.tokenForgotten ||= await isAddingToken(stage.claim);
    await stage.claim.store(stage.backup);
  },
};

const history = fc.record({
  engine: fc.constantFrom(...ENGINES),
  secretLogin: fc.constantFrom('application', 'master'),
  moves: fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.integer({ min: 1, max: 3 }), fc.nat(3)), {
    minLength: 10,
    maxLength: 30,
  }),
});

const VAULT_FORGETS_A_TOKEN = {
  engine: 'redis',
  secretLogin: 'application',
  moves: [
    ['backUpVault', 1, 0],
    ['rotate', 1, 2],
    ['restoreVault', 1, 0],
  ],
};

const VAULT_FORGETS_A_DRILL = {
  engine: 'postgres',
  secretLogin: 'application',
  moves: [
    ['backUpVault', 1, 0],
    ['timePasses', 2, 0],
    ['editClass', 1, 2],
    ['restoreVault', 1, 0],
  ],
};

const VAULT_FORGETS_A_NEWER_PASSWORD = {
  engine: 'mysql',
  secretLogin: 'master',
  moves: [
    ['leak', 1, 0],
    ['backUpVault', 1, 2],
    ['leak', 1, 6],
    ['restoreVault', 1, 0],
  ],
};

test(
  'whatever happens in whatever order, the Secret logs in and the rows stay, until the claim is let go',
  { timeout: 1_800_000 },
  async () => {
    const play = async ({ engine, secretLogin, moves }) => {
      const it = startInstallation({ secretLogin });
      const [from, version] = { postgres: ['16', '17'], mysql: ['8.0', '8.4'], redis: ['7.0', '7.1'] }[engine];
      const claim = await it.withRow({ engine, version: from });
      const stage = { it, claim, version };
      const { metadata, spec } = claim.object;
      const contents = claim.contents();
      let consented = false;
      it.invariant = async () => {
        consented ||= !!metadata.deletionTimestamp && !spec.deletionProtection;
        if (consented) return;
        expect(claim.database()?.status).not.toMatch(/deleting/);
        if (!claim.secret()) return;
        // A known gap: a token that Vault has forgotten takes one of ElastiCache's two places, and only a rotation frees it.
        // The Secret must still log in at the end.
        expect([stage.tokenForgotten || (await claim.logsIn()), claim.contents() === contents]).toEqual([true, true]);
      };

      for (const [move, n, rounds] of moves) {
        await MOVES[move](stage, n);
        for (let round = 0; round < rounds; round++) await it.round();
      }
      Object.assign(it, { awsStandsStill: false, stoppedLocks: [] });
      // A known gap: the scratch database of a drill that Vault has forgotten stays until the next drill.
      if (stage.scratchForgotten) {
        it.setClass({ restoreDrills: { every: '1h' } });
        for (let waits = 0; waits < 2; waits++) await it.wait('2h');
      }
      it.setClass({});
      claim.change({ applyImmediately: true, ...(consented && { deletionProtection: false }) });
      // If Vault then went back once more, it is the scheduled check of the login that sets off the repair.
      if (stage.tokenForgotten) await it.settle().then(() => claim.secret() && claim.check());
      for (let waits = 0; waits < 4; waits++) await it.wait('2h');

      if (consented) {
        const { finalSnapshot } = (await claim.resource()).life;
        const left = claim
          .databases()
          .filter(({ identifier }) => !(stage.scratchForgotten && identifier.endsWith('-drill')));
        expect([claim.exists(), left]).toEqual([false, []]);
        expect(claim.provider().snapshots.open({ snapshot: finalSnapshot }).contents.rows).toEqual(['precious']);
        return;
      }
      expect([claim.isReady(), claim.databases().length, await claim.logsIn()]).toEqual([true, 1, true]);
      expect(claim.reason()).toBe(metadata.deletionTimestamp ? 'DeletionProtected' : 'Provisioned');
      expect(claim.condition('JobsHealthy')?.reason ?? 'Idle').toBe('Idle');
      expect(await claim.logsIn({ ...claim.secret(), ...(await claim.resource()).master })).toBe(true);
    };
    await fc.assert(fc.asyncProperty(history, play), {
      seed: SEED,
      numRuns: RUNS,
      examples: [[VAULT_FORGETS_A_TOKEN], [VAULT_FORGETS_A_DRILL], [VAULT_FORGETS_A_NEWER_PASSWORD]],
    });
  },
);
