import { DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { findCondition, Secret, type ObjectRef } from '@chandler/kube';
import { startLocalCloud } from '@chandler/local-cloud';
import { startService, startValkey, startVault, type ControlPlane, type Service, type Vault } from '@chandler/testing';
import pg from 'pg';
import { REPO, startCluster, watch } from '../cluster.ts';

export const NAMESPACE = 'team-0';

export interface Login {
  host: string;
  port: number;
  user: string;
  password: string;
  database: string;
  ssl: { ca: string };
}

/** An operator with the class `shared`, on a real PostgreSQL server. */
export interface Site extends AsyncDisposable {
  cluster: ControlPlane;
  vault: Vault;
  operator: Service;
  caFile: string;
  /** The admin of the class's server. */
  admin: Login;
  /** Resolves with what its Secret holds, once it is Ready. By default it is of the class `shared`. */
  claim(name: string, spec?: Partial<DatabaseClaim['spec']>): Promise<Login>;
  startWorker(): Promise<Service>;
}

export async function startSite(): Promise<Site> {
  await using stack = new AsyncDisposableStack();
  const cluster = stack.use(await startCluster());
  const vault = stack.use(await startVault());
  const valkey = stack.use(await startValkey());
  const cloud = stack.use(await startLocalCloud({ transitionMs: 0 }));
  const { kube } = cluster;
  const env = {
    ...cloud.env,
    ...{ VAULT_ADDR: vault.url, VAULT_TOKEN: vault.token, REDIS_URL: valkey.url },
    ...{ CHANDLER_INSTALLATION: 'bench', CHANDLER_DATABASE_CA_FILE: cloud.caFile },
  };
  const classes = {
    staging: { secretLogin: 'master' },
    shared: { server: { namespace: NAMESPACE, name: 'server' } },
  } as const;
  for (const [name, spec] of Object.entries(classes))
    await kube.create(DatabaseClass, {
      apiVersion: DatabaseClass.apiVersion,
      kind: 'DatabaseClass',
      metadata: { name },
      spec,
    });
  const start = (name: string): Promise<Service> =>
    startService(cluster, { main: `${REPO}/services/${name}/dist/main.js`, serviceAccount: name, env });
  const operator = stack.use(await start('database-claim-operator'));
  const watcher = stack.use(await watch(cluster, DatabaseClaim));

  async function claim(name: string, more?: Partial<DatabaseClaim['spec']>): Promise<Login> {
    const usual = { engine: 'postgres', storageGB: 20, environment: 'staging', deletionProtection: false } as const;
    const metadata = { namespace: NAMESPACE, name };
    let stall: string | undefined;
    const settled = watcher.next((object) => {
      if (object.metadata.name !== name) return false;
      const stalled = findCondition(object, 'Stalled');
      stall = stalled?.status === 'True' ? stalled.message : undefined;
      return stall !== undefined || object.status?.phase === 'Ready';
    });
    const spec = { ...usual, className: 'shared', ...more };
    await kube.create(DatabaseClaim, { apiVersion: DatabaseClaim.apiVersion, kind: 'DatabaseClaim', metadata, spec });
    await settled;
    if (stall) throw new Error(`the claim ${name} has stalled: ${stall}`);
    return loginIn(cluster, { ...metadata, name: `${name}-credentials` });
  }

  const admin = await claim('server', { className: 'staging' });
  const parts = stack.move();
  return {
    ...{ cluster, vault, operator, admin, claim, caFile: cloud.caFile },
    startWorker: async () => parts.use(await start('database-worker')),
    [Symbol.asyncDispose]: () => parts.disposeAsync(),
  };
}

export async function loginIn({ kube }: ControlPlane, ref: ObjectRef): Promise<Login> {
  const { data } = (await kube.get(Secret, ref)) ?? {};
  const text = (key: string): string => atob(data?.[key] ?? '');
  return {
    ...{ host: text('host'), port: Number(text('port')), database: text('database') },
    ...{ user: text('username'), password: text('password'), ssl: { ca: text('ca.crt') } },
  };
}

/** Logs in, and resolves with the first value of the statement's answer. */
export async function ask(login: Login, text: string): Promise<unknown> {
  const client = new pg.Client(login);
  await client.connect();
  try {
    const [last] = [await client.query<unknown[]>({ text, rowMode: 'array' })].flat().slice(-1);
    return last?.rows[0]?.[0];
  } finally {
    await client.end();
  }
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
