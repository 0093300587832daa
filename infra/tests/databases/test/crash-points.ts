import { CLAIM_ANNOTATIONS, DatabaseClaim, DatabaseSnapshot } from '@chandler/apis';
import { waitFor } from '@chandler/processes';
import { interceptWrites } from '@chandler/testing';
import { expect } from 'vitest';
import { logsIn, readRow, run, writeRow } from './sql.ts';

export const ENGINES = ['postgres', 'mysql', 'redis'];

const VERSIONS = { postgres: ['16', '17'], mysql: ['8.0', '8.4'], redis: ['7.0', '7.1'] };

const spec = (engine, more) => ({ engine, applyImmediately: true, ...more });

async function withRow(tenant, fields) {
  const claim = await tenant.readyClaim(fields);
  await writeRow(await claim.secret());
  return claim;
}

async function gone(claim) {
  await claim.delete();
  await claim.gone();
  // These tests run without a garbage collector.
  await claim.deleteSecret();
  return claim;
}

/** `act` starts the operation; `done` waits for its end and checks what is particular to it. */
export const OPERATIONS = {
  create: {
    act: (tenant, engine) => tenant.claim(spec(engine)),
    done: (claim) => claim.settled(),
  },
  resize: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine)),
    act: (_, engine, claim) => claim.edit({ storageGB: engine === 'redis' ? 2 : 40 }),
    async done(claim, engine) {
      await claim.settled();
      expect(claim.database()).toMatchObject(
        engine === 'redis' ? { CacheNodeType: 'cache.t4g.medium' } : { AllocatedStorage: 40 },
      );
    },
  },
  protect: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine)),
    act: (_, __, claim) => claim.edit({ deletionProtection: true }),
    async done(claim, engine) {
      await claim.settled();
      expect(claim.database().DeletionProtection).toBe(engine === 'redis' ? undefined : true);
    },
  },
  delete: {
    async prepare(tenant, engine) {
      const claim = await withRow(tenant, spec(engine, { deletionProtection: true }));
      await claim.delete();
      await claim.stalled('DeletionProtected');
      return claim;
    },
    act: (_, __, claim) => claim.edit({ deletionProtection: false }),
    done: (claim) => claim.gone(),
  },
  rotate: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine, { rotation: { grace: '1s' } })),
    act: (_, __, claim) => claim.annotate(CLAIM_ANNOTATIONS.rotate, 'now'),
    async done(claim, _, { secret }) {
      await claim.until(
        'rotated',
        ({ status }) => status.rotation?.lastAt && !status.rotation.previousEndsAt && !status.operation,
      );
      await waitFor('the old credential to end', async () => (await claim.rotationPhase()) === 'idle');
      expect(await logsIn(secret), 'the old credential is refused').toBe(false);
    },
  },
  snapshot: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine)),
    act: (tenant, _, claim) => tenant.snapshot(claim),
    async done(claim, _, { acted }) {
      const { status } = await acted.reason('Available');
      await claim.has('JobsHealthy', 'True', 'Idle');
      expect(claim.snapshots()).toEqual([status.snapshotName]);
    },
  },
  restore: {
    async prepare(tenant, engine) {
      return gone(await withRow(tenant, spec(engine)));
    },
    act: (tenant, engine) => tenant.claim(spec(engine, { restoreFrom: { finalSnapshotOf: 'db' } })),
    done: (claim) => claim.settled(),
  },
  upgrade: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine, { version: VERSIONS[engine][0] })),
    act: (_, engine, claim) => claim.edit({ version: VERSIONS[engine][1] }),
    async done(claim, engine) {
      expect((await claim.settled()).status.version).toContain(VERSIONS[engine][1]);
      expect(claim.snapshots()).toHaveLength(1);
    },
  },
  drill: {
    async prepare(tenant, engine) {
      const claim = await withRow(tenant, spec(engine));
      await tenant.aws.runBackups();
      return claim;
    },
    async act(tenant, _, claim) {
      await tenant.setClass({ restoreDrills: { every: '30d' } });
      await claim.age(30);
    },
    async done(claim) {
      expect((await claim.until('drilled', ({ status }) => status.lastDrill)).status.lastDrill.passed).toBe(true);
    },
  },
};

const onAurora = (operation) => ({ ...OPERATIONS[operation], classSpec: { aurora: {} } });
const production = { environment: 'production' };

/** These differ little between engines, so they are run on PostgreSQL alone. `leaves` is for `expectIntact`. */
export const POSTGRES_OPERATIONS = {
  'create on Aurora': onAurora('create'),
  'delete on Aurora': onAurora('delete'),
  'add a replica': {
    prepare: (tenant, engine) => withRow(tenant, spec(engine)),
    act: (_, __, claim) => claim.edit({ readReplicas: 1 }),
    async done(claim) {
      await claim.until('replicated', ({ status }) => status.readReplicas?.[0]?.state === 'Serving');
      await claim.settled();
      const secret = await claim.secret();
      expect(secret['reader-port']).not.toBe(secret.port);
      expect(await readRow({ ...secret, uri: secret['reader-uri'] })).toBe('precious');
    },
    leaves: { databases: 2 },
  },
  'undo a deletion': {
    async prepare(tenant, engine) {
      return gone(await withRow(tenant, spec(engine, production)));
    },
    act: (_, __, claim) => claim.reapply(),
    async done(claim) {
      await claim.settled();
      expect(await claim.phase()).toBe('serving');
    },
  },
  rename: {
    prepare: (tenant, engine) => withRow(tenant, spec(engine)),
    act: (tenant, engine) => tenant.claim(spec(engine, { movedFrom: { name: 'db' } }), { name: 'renamed' }),
    passesToActed: true,
    async done(claim, _, { secret, prepared }) {
      await claim.settled();
      await waitFor('the move to end', async () => !(await claim.resource()).features.move.unfinished);
      expect(await claim.secret()).toEqual(secret);
      await gone(prepared);
    },
  },
  'roll back': {
    async prepare(tenant, engine) {
      const claim = await withRow(tenant, spec(engine));
      await tenant.readySnapshot(claim);
      await run(await claim.secret(), { sql: "UPDATE kept SET v = 'spoilt'" });
      return claim;
    },
    act: (_, __, claim) => claim.edit({ rollback: { snapshot: 'before-migration', switch: true } }),
    async done(claim, _, { secret }) {
      await claim.until('rolled back', ({ status }) => status.rollback?.phase === 'Serving');
      await waitFor(
        'the old login to end',
        async () => !(await claim.record()).resources.primary.features.rollback.closing,
      );
      expect(await logsIn(secret), 'the old credential is refused').toBe(false);
    },
    leaves: { databases: 2, passwords: 2 },
  },
};

/** So many databases, and a Secret that logs in with no password having been reset; or none, and one final snapshot. */
export async function expectIntact(tenant, claim, { row, passwords = 1, databases: count = 1 }) {
  const databases = [...tenant.aws.instances(), ...tenant.aws.clusters(), ...tenant.aws.groups()];
  const { master, life } = await claim.resource();
  // One more than the operation calls for means that a password was lost, and reset.
  const given = tenant
    .writes()
    .flatMap((call) => (call.error ? [] : (call.MasterUserPassword ?? call.AuthToken ?? [])));
  expect(new Set(given).size, 'Vault has the first password').toBe(passwords);
  expect(master.password === given.at(-1)).toBe(true);

  if (await claim.get()) {
    expect(databases).toHaveLength(count);
    const secret = await waitFor('the Secret', claim.secret);
    expect(await logsIn(secret), 'the Secret logs in').toBe(true);
    if (row) expect(await readRow(secret)).toBe('precious');
  } else {
    expect(databases).toEqual([]);
    expect(life.phase).toBe('deleted');
    expect(claim.snapshots()).toEqual([life.finalSnapshot]);
  }
}

/** What a Vault write is for: the phases that the record is in, and the locks that are held. */
function stageOf({ state, resources = {}, jobs = {}, movedTo }) {
  const phases = Object.values(resources).flatMap(({ life, master, origin, features }) => [
    life.phase,
    master.phase !== 'set' && master.phase,
    origin.kind !== 'empty' && origin.kind,
    features.logins?.application?.phase,
    features.logins?.rotatedAt && 'rotated',
    features.logins?.rotation.phase !== 'idle' && features.logins?.rotation.phase,
    features.upgrade?.phase,
    features.drills?.current?.phase,
    features.drills?.last && 'drilled',
    features.snapshots?.requestsServed.length && 'snapshotted',
    features.move?.unfinished && 'moving in',
    features.rollback?.closing,
  ]);
  return [state, movedTo && 'moved away', ...phases, ...Object.keys(jobs)].filter(Boolean).join(' ');
}

/** Names each write that is made for a tenant, the same way in every run. Reads and renewals get no name. */
function namers(world, { namespace, region }) {
  const ours = ({ method, path }) => method !== 'GET' && path.includes(`/${namespace}/`);
  const kubernetes = (exchange) => {
    if (!ours(exchange)) return undefined;
    const { kind, reason, status, metadata } = JSON.parse(exchange.body);
    if (!status) return `Kubernetes ${kind ?? `${metadata.finalizers.length} finalizers`} ${reason ?? ''}`.trim();
    const synced = status.conditions.find(({ type }) => type === 'Synced');
    return `Kubernetes ${kind} status ${synced?.reason ?? status.phase}`;
  };
  const vault = (exchange) => (ours(exchange) ? `Vault ${stageOf(JSON.parse(exchange.body).data)}` : undefined);
  const aws = ({ body, headers }) => {
    const { Action, AuthTokenUpdateStrategy = '' } = Object.fromEntries(new URLSearchParams(body));
    const write =
      new RegExp(`/${region}/(?!monitoring/)`).test(headers.authorization) &&
      !/^(Describe|List|Get|Delete\w+ParameterGroup)/.test(Action);
    return write ? `AWS ${Action} ${AuthTokenUpdateStrategy}`.trim() : undefined;
  };
  const byWorker = (nameOf) => (exchange) => nameOf(exchange)?.replace(/^/, 'worker: ');
  return new Map([
    [world.cluster.proxy, kubernetes],
    [world.vaultProxy, vault],
    [world.cloudProxy, aws],
    [world.workerProxies.vault, byWorker(vault)],
    [world.workerProxies.cloud, byWorker(aws)],
  ]);
}

/**
 * Runs one operation and returns the names of its writes. With `crash`, the write of that name is spoilt in that way,
 * by killing whichever process makes it, which is then replaced. Redis is wiped at the same moment.
 */
export async function runOperation(world, { engine, operation, crash = undefined, operator = {} }) {
  const { prepare, act, done, classSpec, passesToActed, leaves } =
    OPERATIONS[operation] ?? POSTGRES_OPERATIONS[operation];
  const tenant = await world.tenant(classSpec);
  const prepared = await prepare?.(tenant, engine);
  const secret = await prepared?.secret();
  const ofWorker = crash?.write.startsWith('worker');
  using interception = interceptWrites(namers(world, tenant), crash, async ({ mode }) => {
    if (mode !== 'reply lost') await (ofWorker ? world.workers.pop() : world.operator).stop('SIGKILL');
    await world.redis.flushall();
  });
  const { writes } = interception;

  // Transitions last until the operator has reported them, so that every run makes the same writes.
  const release = tenant.aws.hold();
  const acted = await act(tenant, engine, prepared);
  const claim = passesToActed ? acted : (prepared ?? acted);
  void waitFor('a status', () => interception.struck || writes.some((name) => name.includes('status'))).then(
    release,
    release,
  );

  let over = false;
  const finished = done(claim, engine, { acted, prepared, secret });
  void Promise.allSettled([finished]).then(() => (over = true));
  await waitFor('the write to spoil, or the end', () => over || writes.includes(crash?.write));
  if (writes.includes(crash?.write)) {
    await waitFor('the crash', () => interception.struck);
    if (crash.mode !== 'reply lost')
      await (ofWorker ? world.startWorker() : world.restartOperator({ signal: 'SIGKILL', ...operator }));
  }
  // Nothing may be killed from here on, since nothing would replace it.
  interception[Symbol.dispose]();
  await finished;
  await expectIntact(tenant, claim, {
    row: prepared !== undefined,
    passwords: operation === 'restore' || (operation === 'rotate' && engine === 'redis') ? 2 : 1,
    ...leaves,
  });

  if (tenant.aws.clusters().length > 0) await gone(claim);
  await clearAway(world, tenant, [claim, prepared ?? claim]);
  return [...new Set(writes)];
}

/** Frees the engines. Each later operator would otherwise start by looking at this tenant, and sweep its region for ever. */
async function clearAway({ cluster: { kube } }, { namespace, aws, deleteClass }, claims) {
  const metadata = { annotations: { 'platform.example.com/paused': 'true' }, finalizers: null };
  for (const kind of [DatabaseSnapshot, DatabaseClaim]) {
    for (const { name } of (await kube.list(kind, { namespace })).map((object) => object.metadata)) {
      await kube.patch(kind, { namespace, name }, { metadata });
      await kube.delete(kind, { namespace, name });
    }
  }
  await deleteClass();
  for (const claim of claims) await claim.loseRecord();
  for (const it of [...aws.instances().reverse(), ...aws.groups()])
    await aws.vanish(it.DBInstanceIdentifier ?? it.ReplicationGroupId);
}
