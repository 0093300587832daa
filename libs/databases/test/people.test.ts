import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ADOPTION_TAG } from '../src/model/ownership.ts';
import { ENGINES, startInstallation } from './installation.ts';

const RUNS = process.env.CHANDLER_CHAOS === 'true' ? 3000 : 60;
const SEED = Number(process.env.CHANDLER_SEED ?? 1);

/** One production database, the claims that people write for it, and every row that its application was told is saved. */
class Story {
  acknowledged = [];
  /** Every claim and Secret that a namespace has had. */
  claims = [];
  secrets = [];
  names = 0;

  async begin(engine) {
    this.it = startInstallation();
    this.spec = { engine, environment: 'production' };
    this.apply('shop', 'db');
    await this.it.settle();
  }

  apply(namespace, name, more = {}) {
    this.claim = this.it.apply({ ...this.spec, ...more }, { namespace, name });
    this.claims.push(this.claim);
    return this.claim;
  }

  get where() {
    return this.claim.object.metadata;
  }

  /** When a claim is deleted, any earlier one that was never pruned may get the database back. The others follow it. */
  async findHolder() {
    if (!['Moved', 'MoveRefused'].includes(this.claim.reason())) return;
    for (const each of this.claims.filter(
      (it) => it.exists() && it.object.metadata.namespace === this.where.namespace,
    )) {
      const record = await each.record();
      if (record && !record.movedTo) this.claim = each;
    }
  }

  async write() {
    for (const claim of this.claims.filter((each) => each.exists() && each.secret())) {
      const { namespace } = claim.object.metadata;
      this.secrets.push({ namespace, secret: claim.secret() });
      if (namespace !== this.where.namespace || !(await claim.logsIn())) continue;
      const row = `${namespace} ${this.acknowledged.length}`;
      claim.contents().rows.push(row);
      this.acknowledged.push(row);
    }
  }

  async reapply() {
    const { namespace, name } = this.where;
    const { spec } = this.claim.object;
    this.claim.terminate();
    await this.it.settle();
    this.apply(namespace, name, spec);
  }

  /** Lets the move end, and the old namespace's grace period pass, before the new owner writes. */
  async handOver(toNewNamespace) {
    await this.it.settle();
    const invariant = this.it.invariant;
    this.it.invariant = undefined;
    await toNewNamespace(`team-${++this.names}`);
    for (let waits = 0; waits < 3; waits++) await this.it.wait('2h');
    this.it.invariant = invariant;
  }
}

const MOVES = {
  rename(story, n) {
    const { claim, where } = story;
    if (!claim.isReady()) return;
    story.earlier = claim;
    story.apply(where.namespace, `db-${++story.names}`, { ...claim.object.spec, movedFrom: { name: where.name } });
    if (n > 1) claim.terminate();
  },
  async revertRename(story) {
    const { claim, earlier, it } = story;
    if (earlier?.object.metadata.namespace !== story.where.namespace) return;
    await it.settle();
    claim.terminate();
    story.earlier = undefined;
    if (earlier.exists()) story.claim = earlier;
    else story.apply(story.where.namespace, earlier.object.metadata.name, earlier.object.spec);
    await it.settle();
  },
  // As when its namespace or the CRD is deleted, or an export is applied again.
  deleteAndApply: (story) => story.it.settle().then(() => story.reapply()),
  async rollBack({ claim, names }, n) {
    if (!claim.isReady() || !claim.database()) return;
    if (!(await claim.provider().snapshots.find(`at-${names}-${n}`))) claim.takeSnapshot(`at-${names}-${n}`);
    claim.change({ rollback: { snapshot: `at-${names}-${n}`, switch: n > 1 } });
  },
  flipSwitch: ({ claim }) =>
    claim.object.spec.rollback &&
    claim.change({ rollback: { ...claim.object.spec.rollback, switch: !claim.object.spec.rollback.switch } }),
  endRollback: ({ claim }) => claim.change({ rollback: undefined }),
  rotate: ({ claim, it }) => claim.mark('rotate', String(it.shared.uniques)),
  daysPass: ({ it }, n) => it.settle().then(() => it.wait(`${n * 3}d`)),
  crash: ({ it }, n) => (it.shared.crash = { at: it.shared.writes.length + n, lands: n > 1 }),
  async vaultGoesBack({ claim, it }) {
    await it.settle();
    const backup = await claim.stored();
    await claim.rotate();
    await claim.store(backup);
    await it.settle();
  },
  moveToAnotherTeam: (story) =>
    story.handOver(async (namespace) => {
      const { claim, where } = story;
      await claim.annotate('moveTo', `${namespace}/db`);
      story.apply(namespace, 'db', { movedFrom: { namespace: where.namespace, name: where.name } });
    }),
  anotherTeamAdopts: (story) =>
    story.handOver(async (namespace) => {
      const { claim } = story;
      // Adoption takes one database, so copies and their history would stay behind.
      const { resources, history } = await claim.record();
      if (Object.keys(resources).length > 1 || history.length > 0) return;
      const { identifier, tags } = claim.database();
      claim.mark('deletionPolicy', 'Retain');
      for (const each of story.claims) each.terminate();
      await story.it.settle();
      claim.changeInAws({ tags: { ...tags, [ADOPTION_TAG]: `test/${namespace}/db` } });
      story.spec.adopt = { identifier, resetPassword: true };
      story.apply(namespace, 'db');
      await story.it.settle();
      story.claim.change({ adopt: (story.spec.adopt = undefined) });
    }),
};

/** In a database that the owner's record has, or in a final snapshot that it names. */
async function expectEveryRowReachable({ claim, acknowledged }) {
  const { resources, history } = await claim.record();
  const { servers, snapshots } = claim.provider();
  const rows = [
    ...Object.values(resources).flatMap(({ location }) => servers.get(location.identifier)?.contents.rows ?? []),
    ...history.flatMap(({ finalSnapshot: snapshot }) => (snapshot ? snapshots.open({ snapshot }).contents.rows : [])),
  ];
  expect(
    acknowledged.filter((row) => !rows.includes(row)),
    'rows that their owner cannot reach',
  ).toEqual([]);
  expect(await claim.logsIn(), claim.condition('Synced').message).toBe(true);
}

/** With every Secret that another namespace ever had, and by every way of restoring. */
async function expectNoneReadByOthers(story) {
  const { it, claim, where } = story;
  const seen = [];
  claim.takeSnapshot('last');
  for (const { namespace, secret } of story.secrets.filter((each) => each.namespace !== where.namespace)) {
    if (await claim.logsIn(secret)) seen.push(...claim.contents(secret).rows.map((row) => [namespace, row]));
  }
  for (const { object } of story.claims.filter((each) => each.object.metadata.namespace !== where.namespace)) {
    const { namespace, name } = object.metadata;
    for (const restoreFrom of [{ claim: name }, { finalSnapshotOf: name }, { awsSnapshot: 'last' }]) {
      const thief = await it.claim({ ...story.spec, restoreFrom }, { namespace, name: `thief-${++story.names}` });
      if (thief.secret()) seen.push(...thief.contents().rows.map((row) => [namespace, row]));
    }
  }
  expect(
    seen.filter(([, row]) => row.startsWith(`${where.namespace} `)),
    'rows that another tenant has read',
  ).toEqual([]);
}

async function play({ engine, moves }, sabotage) {
  const story = new Story();
  await story.begin(engine);
  sabotage?.(story.it.world);
  story.it.invariant = () => story.write();
  for (const [move, n, rounds] of moves) {
    await story.findHolder();
    await MOVES[move](story, n);
    for (let round = 0; round < rounds; round++) await story.it.round();
  }
  await story.it.settle();
  await story.it.wait('9d');
  story.it.invariant = undefined;
  await story.findHolder();
  await expectEveryRowReachable(story);
  await expectNoneReadByOthers(story);
}

const history = fc.record({
  engine: fc.constantFrom(...ENGINES),
  moves: fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.integer({ min: 1, max: 3 }), fc.nat(6)), {
    minLength: 4,
    maxLength: 10,
  }),
});

const BACK_TO_AN_EARLIER_CLAIM = {
  engine: 'postgres',
  moves: [
    ['rename', 1, 1],
    ['rename', 1, 0],
    ['rename', 1, 0],
    ['deleteAndApply', 1, 1],
    ['rename', 2, 0],
  ],
};

test(
  'whatever people do, every acknowledged row stays within reach of its owner, and of nobody else',
  { timeout: 1_800_000 },
  async () => {
    await fc.assert(
      fc.asyncProperty(history, (each) => play(each)),
      { seed: SEED, numRuns: RUNS, examples: [[BACK_TO_AN_EARLIER_CLAIM]] },
    );
  },
);

test('a deletion whose final snapshot is empty is caught', async () => {
  const emptySnapshots = ({ cloud }) => {
    const { provider } = cloud.siteOf({ backend: 'rds-instance', region: 'eu-west-1' });
    const remove = provider.remove.bind(provider);
    provider.remove = (identifier, deletion) => {
      provider.servers.get(identifier).contents.rows = [];
      remove(identifier, deletion);
    };
  };
  const moves = [['rollBack', 2, 6]];
  await expect(play({ engine: 'postgres', moves }, emptySnapshots)).rejects.toThrow(
    'rows that their owner cannot reach',
  );
});

test('a credential that outlives a move is caught', async () => {
  const endNothing = ({ ports }) => vi.spyOn(ports.sql, 'retireLogins').mockResolvedValue({ kind: 'done' });
  const moves = [
    ['endRollback', 1, 1],
    ['moveToAnotherTeam', 1, 1],
  ];
  await expect(play({ engine: 'postgres', moves }, endNothing)).rejects.toThrow('rows that another tenant has read');
});
