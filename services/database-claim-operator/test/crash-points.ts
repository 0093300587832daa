import { waitFor } from '@chandler/processes';
import { expect } from 'vitest';
import { logsIn, readRow, writeRow } from './sql.ts';

export const ENGINES = ['postgres', 'mysql', 'redis'];
export const MODES = ['killed before', 'killed after', 'reply lost'];

const spec = (engine, more) => ({ engine, applyImmediately: true, ...more });

async function withRow(tenant, fields) {
  const claim = await tenant.readyClaim(fields);
  await writeRow(await claim.secret());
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
};

/** Exactly one database, whose Secret logs in with the password it was made with; or none, and one final snapshot. */
export async function expectIntact(tenant, claim, { row }) {
  const databases = [...tenant.aws.instances(), ...tenant.aws.groups()];
  const record = await claim.record();
  const made = tenant.writes().findLast(({ Action, error }) => Action.startsWith('Create') && !error);
  expect(record.password === (made.MasterUserPassword ?? made.AuthToken), 'Vault has the first password').toBe(true);

  if (await claim.get()) {
    expect(databases).toHaveLength(1);
    const secret = await waitFor('the Secret', claim.secret);
    expect(await logsIn(secret), 'the Secret logs in').toBe(true);
    if (row) expect(await readRow(secret)).toBe('precious');
  } else {
    expect(databases).toEqual([]);
    expect(record.state).toBe('deleted');
    expect(claim.snapshots()).toEqual([record.finalSnapshot]);
  }
}

/** Names each write that the operator makes for a tenant, the same way in every run. Reads and renewals get no name. */
function namers(world, { namespace }) {
  const ours = ({ method, path }) => method !== 'GET' && path.includes(`/${namespace}/`);
  return new Map([
    [
      world.cluster.proxy,
      (exchange) => {
        if (!ours(exchange)) return undefined;
        const { kind, reason, status, metadata } = JSON.parse(exchange.body);
        if (status) return `Kubernetes status ${status.conditions.find(({ type }) => type === 'Synced').reason}`;
        return `Kubernetes ${kind ?? `${metadata.finalizers.length} finalizers`} ${reason ?? ''}`.trim();
      },
    ],
    [world.vaultProxy, (exchange) => (ours(exchange) ? `Vault ${JSON.parse(exchange.body).data.state}` : undefined)],
    [
      world.cloudProxy,
      ({ body }) => {
        const action = new URLSearchParams(body).get('Action');
        const mine = body.includes(`-${namespace}-`);
        return mine && !/^(Describe|List|Get)/.test(action) ? `AWS ${action}` : undefined;
      },
    ],
  ]);
}

/**
 * Runs one operation and returns the names of its writes. With `crash`, the write of that name is spoilt in that way,
 * and a killed operator is replaced.
 */
export async function runOperation(world, { engine, operation, crash = undefined, operator = {} }) {
  const { prepare, act, done } = OPERATIONS[operation];
  const tenant = await world.tenant();
  const prepared = await prepare?.(tenant, engine);
  const writes = [];
  let struck = false;

  using faults = new DisposableStack();
  for (const [proxy, nameOf] of namers(world, tenant)) {
    const match = (exchange) => {
      const name = nameOf(exchange);
      if (name) writes.push(name);
      return name !== undefined && name === crash?.write;
    };
    const strike = async () => {
      if (crash.mode !== 'reply lost') await world.operator.stop('SIGKILL');
      struck = true;
    };
    const early = crash?.mode === 'killed before';
    faults.use(
      proxy.inject({
        match,
        times: 1,
        ...(early ? { before: strike, drop: 'request' } : { after: strike, drop: 'reply' }),
      }),
    );
  }

  // Transitions last until the operator has reported them, so that every run makes the same writes.
  const release = tenant.aws.hold();
  const acted = await act(tenant, engine, prepared);
  const claim = prepared ?? acted;
  void waitFor('a status', () => struck || writes.some((name) => name.includes('status'))).then(release, release);

  if (crash) {
    await waitFor(`the write "${crash.write}"`, () => struck, { timeoutMs: 30_000 });
    if (crash.mode !== 'reply lost') await world.restartOperator({ signal: 'SIGKILL', ...operator });
  }
  await done(claim, engine);
  await expectIntact(tenant, claim, { row: prepared !== undefined });

  // Frees the engine, and spares later operators this claim.
  faults.dispose();
  if (await claim.get()) {
    await claim.annotate('platform.example.com/paused', 'true');
    await tenant.aws.vanish(claim.identifier);
  }
  return [...new Set(writes)];
}
