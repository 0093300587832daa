import { busyboxImage, nginxImage, postgresImage, psqlImage } from '@chandler/images';
import { startLocalCloud } from '@chandler/local-cloud';
import { HOST_ADDRESS, startNode, type LocalNode } from '@chandler/local-node';
import { startControlPlane, startValkey, startVault, type ControlPlane } from '@chandler/local-services';
import { EXAMPLE_CLAIM, followClaim, proveLogin } from './claim.ts';
import { applyExamples, applyPreviewClass } from './examples.ts';
import { instructions } from './instructions.ts';
import type { Lifetime } from './lifetime.ts';
import { copyBundles, OPERATORS, startOperator } from './operators.ts';
import { inRepository } from './repository.ts';
import { writeOperatorFile, writeShellFile } from './shell.ts';
import type { Supervisor } from './supervisor.ts';
import { tenantRoles } from './tenant-roles.ts';
import { describeWebsite, EXAMPLE_WEBSITE, proveServing } from './website.ts';

/** Long enough to see a claim in Provisioning. */
const TRANSITION_MS = 2000;
/** A restore names its time to the second. */
const LOG_SHIPPING = { everyMs: 1000, keep: 60 };

export interface Site {
  lifetime: Lifetime;
  supervisor: Supervisor;
  folder: string;
  logs: string;
  withNode: boolean;
}

function progress(subject: string, text: string): void {
  console.log(`${subject.padEnd(25)} ${text}`);
}

async function startCluster(withNode: boolean): Promise<ControlPlane & Partial<LocalNode>> {
  const crds = [inRepository('deploy/crds')];
  if (!withNode) return startControlPlane({ crds });
  const busyboxes = [busyboxImage(), busyboxImage('latest')];
  const images = await Promise.all([
    nginxImage(),
    nginxImage('1.28-alpine'),
    ...busyboxes,
    psqlImage(),
    postgresImage('16'),
    postgresImage('17'),
  ]);
  return startNode({ crds, images });
}

/** Starts every part, takes the examples as far as they go, and says how to use them. */
export async function startUp({ lifetime, supervisor, folder, logs, withNode }: Site): Promise<void> {
  async function start<Part extends AsyncDisposable & { url: string }>(
    name: string,
    begin: () => Promise<Part>,
    note = '',
  ): Promise<Part> {
    const part = await lifetime.own(begin);
    progress(name, part.url + note);
    return part;
  }

  const endpointAddress = withNode ? HOST_ADDRESS : undefined;
  const [cluster, vault, valkey, cloud] = await Promise.all([
    start(
      'Kubernetes',
      () => startCluster(withNode),
      ` (etcd, kube-apiserver, kube-controller-manager${withNode ? ', and a node' : ''})`,
    ),
    start('Vault', startVault),
    start('Valkey', startValkey),
    start(
      'Local cloud',
      () => startLocalCloud({ transitionMs: TRANSITION_MS, logShipping: LOG_SHIPPING, endpointAddress }),
      ' (stands in for AWS)',
    ),
    lifetime.run(() => copyBundles(folder)),
  ]);
  const { network } = cluster;
  const surroundings = { folder, cluster, vault, valkey, cloud, network };

  await lifetime.run(() => applyRules(cluster));
  progress('Applied', 'deploy/crds, deploy/rbac, deploy/policies');
  const operators = await Promise.all(
    OPERATORS.map(async (name) => ({ name, url: (await start(name, () => startOperator(name, surroundings))).url })),
  );
  await lifetime.run(() => applyExamples(cluster, withNode));
  progress('Applied', 'deploy/examples');

  const secret = await followClaim(cluster.kube, lifetime.signal, (text) => {
    progress(`DatabaseClaim ${EXAMPLE_CLAIM.name}`, text);
  }).catch((error: unknown) => {
    // The log is about to be removed with the rest.
    const output = supervisor.tail('database-claim-operator');
    throw new Error(`${(error as Error).message}. The end of database-claim-operator's output:\n${output}`);
  });
  const login = await lifetime.run(() => proveLogin(cluster.kube, secret, folder, network));
  progress('psql', `Logged in as ${login}, with the uri from Secret ${secret}`);
  await lifetime.run(() => applyPreviewClass(cluster));
  progress('DatabaseClass preview', 'Applied; its shared server will be Ready in a moment');
  const website = await lifetime.run(() =>
    network ? proveServing(cluster.kube, network, lifetime.signal) : describeWebsite(cluster.kube, lifetime.signal),
  );
  progress(`Website ${EXAMPLE_WEBSITE.name}`, website);

  await lifetime.run(() => writeOperatorFile(surroundings));
  const shellFile = await lifetime.run(() => writeShellFile(surroundings));
  console.log(instructions({ shellFile, secret, logs, operators, withNode }));
}

async function applyRules(cluster: ControlPlane): Promise<void> {
  await cluster.namespace('platform-system');
  await cluster.apply([inRepository('deploy/rbac'), inRepository('deploy/policies'), ...(await tenantRoles())]);
}
