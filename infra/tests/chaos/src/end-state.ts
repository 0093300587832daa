import { DatabaseAccess, DatabaseClaim, DatabaseClass, DatabaseSnapshot, Website } from '@chandler/apis';
import { CATALOGUE, createKvClient, RecordStore, servingOf, sql, type ClaimRecord } from '@chandler/databases';
import { Deployment, keyOf, PodDisruptionBudget, Secret, Service } from '@chandler/kube';
import { hostedDatabases, inspect, rowsSetAside, tryOthersDatabases } from './applications/inspect.ts';
import { credentialsIn, entriesOf } from './applications/rows.ts';
import { databasesIn, snapshotsIn } from './aws-state.ts';
import { INSTALLATION, REGION_WITH_ENGINES, REGIONS, type Installation } from './installation/installation.ts';
import type { EndRecord, EndSecret, EndState, Observed } from './record.ts';
import type { Tenants } from './tenants/tenants.ts';

/** What the cluster, AWS and the applications' databases hold now. */
export async function observe({ cluster: { kube }, cloud }: Installation, tenants: Tenants): Promise<Observed> {
  const ours = { labelSelector: 'app.kubernetes.io/managed-by' };
  const [classes, claims, accesses, snapshots, websites, deployments, services, budgets, stored] = await Promise.all([
    kube.list(DatabaseClass),
    kube.list(DatabaseClaim),
    kube.list(DatabaseAccess),
    kube.list(DatabaseSnapshot),
    kube.list(Website),
    kube.list(Deployment),
    kube.list(Service, ours),
    kube.list(PodDisruptionBudget),
    kube.list(Secret),
  ]);
  const regions = [...REGIONS, REGION_WITH_ENGINES].map((region) => cloud.region({ region }));
  const secrets = await Promise.all(stored.map(opened));
  return {
    ...{ classes, claims, accesses, snapshots, websites, deployments, services, budgets, secrets },
    applications: await Promise.all(tenants.applications.map((application) => inspect(application, secrets))),
    databases: regions.flatMap(databasesIn),
    awsSnapshots: regions.flatMap(snapshotsIn),
  };
}

/** Adds what is looked at only once, when the services have stopped. */
export async function complete({ vault, cloud }: Installation, tenants: Tenants, seen: Observed): Promise<EndState> {
  const kv = createKvClient({ address: vault.url, mount: 'secret', auth: vault, timeoutMs: 60_000 });
  const store = new RecordStore(kv, INSTALLATION, CATALOGUE);
  const records = tenants.claims.map(async ({ ref }) => [keyOf(ref), gistOf((await store.read(ref)).record)] as const);
  const setAside = tenants.applications.map(
    async (it) => [it.namespace, await rowsSetAside((await store.read(it.ref())).record, cloud.ca)] as const,
  );
  const real = seen.secrets.filter(({ claim }) => !REGIONS.some((namespace) => claim.startsWith(`${namespace}/`)));
  return {
    ...seen,
    records: Object.fromEntries(await Promise.all(records)),
    rowsSetAside: Object.fromEntries(await Promise.all(setAside)),
    hosted: await hostedDatabases(real),
    loginsElsewhere: await tryOthersDatabases(real),
  };
}

function gistOf(record: ClaimRecord | undefined): EndRecord | undefined {
  if (!record) return undefined;
  const { life, master } = servingOf(record);
  const earlier = [...record.history.flatMap(({ passwords }) => passwords), ...(master.formerPasswords ?? [])];
  return { state: life.phase, password: master.password, earlier };
}

async function opened(secret: Secret): Promise<EndSecret> {
  const entries = entriesOf(secret);
  const claim = keyOf(secret.metadata).replace(/-credentials$/, '');
  if (secret.metadata.namespace !== REGION_WITH_ENGINES) return { claim, entries };
  return { claim, entries, loggedIn: (await sql.tryLogin(credentialsIn(entries))).kind === 'accepted' };
}
