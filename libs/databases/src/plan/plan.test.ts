import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOf, identifierFor } from '../identity/names.ts';
import { holdingFor } from './holder.ts';
import { plan } from './plan.ts';

const [HERE, THERE, ELSEWHERE] = ['1', '2', '3'].map((digit) => `${digit.repeat(8)}-0000-0000-0000-000000000000`);
const id = { installation: 'test', namespace: 'shop', name: 'db' };
const identifier = identifierFor(id, 'postgres');
const AWS_WRITES = ['create', 'modify', 'set-password', 'retire-password', 'tag', 'untag', 'delete'];

/** Mostly the first value, so that the deep branches of the planner are reached. */
const usually = (first, ...rest) =>
  fc.oneof({ arbitrary: fc.constant(first), weight: 3 }, { arbitrary: fc.constantFrom(...rest), weight: 1 });

const facts = fc.record({
  deleted: fc.boolean(),
  guarded: usually(false, true),
  retain: usually(undefined, 'annotation', 'class'),
  skip: usually(false, true),
  now: usually(false, true),
  storageGB: fc.constantFrom(20, 50),
  size: fc.constantFrom('small', 'large'),
  state: fc.constantFrom('created', 'created', 'deleting', 'deleting', 'creating', 'retained', 'deleted', undefined),
  finalSnapshot: usually('final', undefined),
  holder: usually(HERE, THERE),
  reset: usually(undefined, 'due', 'sent'),
  exists: usually(true, false),
  confirmed: usually(true, false),
  ours: usually(true, false),
  status: usually('available', 'creating', 'failed', 'stopped', 'modifying', 'storage-optimization', 'new'),
  pendingClass: usually(undefined, 'db.m6g.large'),
  snapshotWanted: usually(false, true),
});

function situationOf(given) {
  const annotations = {
    ...(given.retain === 'annotation' && { [CLAIM_ANNOTATIONS.deletionPolicy]: 'Retain' }),
    ...(given.skip && { [CLAIM_ANNOTATIONS.skipFinalSnapshot]: 'true' }),
  };
  const { storageGB, size, state, holder, reset, finalSnapshot } = given;
  const kind = { engine: 'postgres', environment: 'staging' };
  const endpoint = { host: 'db', port: 5432 };
  const served = state !== 'creating' && { resourceId: 'one', endpoint };
  const history = { formerHolders: [], takeoverRound: 0, classTags: {}, earlier: [], deletionPolicy: 'Delete' };
  const record = { ...kind, ...served, ...history, state, holder, reset, finalSnapshot, storageGB, identifier };
  const database = {
    identifier,
    endpoint,
    resourceId: given.ours ? 'one' : 'two',
    status: given.status,
    ownership: given.ours ? { claim: digestOf(id), incarnation: 'a', holder } : {},
    settings: { instanceClass: 'db.t4g.small', storageGB: 20, deletionProtection: false },
    pending: given.pendingClass ? { instanceClass: given.pendingClass } : {},
    otherPending: [],
    tags: {},
  };
  return {
    id,
    claim: {
      metadata: { ...id, annotations, deletionTimestamp: given.deleted ? 'now' : undefined },
      spec: { ...kind, storageGB, size, deletionProtection: given.guarded, applyImmediately: given.now },
    },
    policy: {
      metadata: { name: 'staging' },
      spec: { deletionPolicy: given.retain === 'class' ? 'Retain' : undefined },
    },
    record: state && { ...record, className: 'staging', incarnation: 'a', region: 'us-east-1' },
    seen: { database: given.exists ? database : undefined, confirmed: given.confirmed },
    attempts: new Map(),
    snapshotRequests: given.snapshotWanted ? [{ uid: 'u', name: 'snap' }] : [],
    now: 0,
    pollMs: 1,
    cluster: HERE,
    defaultRegion: 'us-east-1',
    unique: 'b',
  };
}

test('in any situation, the next step keeps every promise', async () => {
  const taken = new Set();
  await fc.assert(
    fc.property(facts, (given) => {
      const { steps, verdict } = plan(situationOf(given));
      const [step] = steps;
      taken.add(step?.do ?? verdict.state);

      if (AWS_WRITES.includes(step?.do)) {
        expect(given).toMatchObject({ holder: HERE, confirmed: true, state: expect.any(String) });
        expect(given.exists ? given.ours : given.state === 'creating').toBe(true);
      }
      if (steps.some((each) => each.id === 'lock')) {
        taken.add('lock');
        expect(given).toMatchObject({ holder: HERE, ours: true, deleted: false, state: 'created' });
      }
      if (step?.do === 'delete') {
        expect(given).toMatchObject({ deleted: true, guarded: false, retain: undefined, state: 'deleting' });
        expect(step.deletion.finalSnapshot !== undefined || (given.skip && given.status === 'failed')).toBe(true);
      }
      if (step?.do === 'modify' && step.immediately && !given.now) {
        expect([step.impact, given.pendingClass]).toEqual(['safe', undefined]);
      }
      if (!step && verdict.state === 'released') {
        expect(given.deleted && (!given.guarded || given.retain === 'annotation')).toBe(true);
        expect(given.holder === THERE || [undefined, 'deleted', 'retained'].includes(given.state)).toBe(true);
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect([...taken]).toEqual(
    expect.arrayContaining(['create', 'tag', 'delete', 'set-password', 'released', 'recover', 'lock']),
  );
});

test('whatever takeovers are left lying about, clusters stop taking a database from each other', async () => {
  const clusters = [HERE, THERE, ELSEWHERE];
  const takeover = fc.option(
    fc.tuple(fc.constantFrom(...clusters), fc.constantFrom('', '/1', '/2')).map((parts) => parts.join('')),
    { nil: undefined },
  );
  await fc.assert(
    fc.property(takeover, fc.tuple(takeover, takeover, takeover), (annotation, settings) => {
      const claim = { metadata: { annotations: { [CLAIM_ANNOTATIONS.holder]: annotation } } };
      let record = { state: 'created', holder: HERE, formerHolders: [], takeoverRound: 0 };
      const round = () =>
        clusters.map((cluster, place) => {
          const holding = holdingFor({ claim, record, cluster, holderSetting: settings[place] });
          if (holding.holder === cluster) record = { ...record, ...holding };
          return record.holder;
        });

      for (let settling = 0; settling < 4; settling++) round();

      expect(new Set([...round(), ...round()]).size).toBe(1);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
