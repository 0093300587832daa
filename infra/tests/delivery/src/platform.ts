import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listServices, LOCAL_REGISTRY, LOCAL_TAG, serviceImage, valkeyImage, type Image } from '@chandler/images';
import { startLocalCloud, type LocalCloud } from '@chandler/local-cloud';
import { HOST_ADDRESS, startNode, type LocalNode } from '@chandler/local-node';
import { runProgram, scratchFolder } from '@chandler/processes';
import { startVault, type Vault } from '@chandler/testing';
import { allowLogin, serveOverTls } from './vault.ts';

export const REPOSITORY = join(import.meta.dirname, '../../../..');
export const PLATFORM_NAMESPACE = 'platform-system';

const INSTALLATION = 'test';
const VAULT_LOGIN = { role: `chandler-${INSTALLATION}`, audience: 'vault' };

export interface PlatformOptions {
  /** Besides the services' own. */
  images?: readonly Image[];
  /** Laid over the values that point the chart at the local parts. */
  values?: object;
}

export interface Platform extends AsyncDisposable {
  readonly node: LocalNode;
  readonly vault: Vault;
  readonly cloud: LocalCloud;
  /** Runs helm as an administrator, from the repository's root. */
  helm(...args: string[]): Promise<string>;
  /** Installs the chart again, with these values in place of the options' own. */
  upgrade(values?: object): Promise<void>;
}

/** The policy that the OpenTofu module gives the operator. */
async function vaultPolicy(): Promise<string> {
  const template = await readFile(join(REPOSITORY, 'infra/aws/policies/vault.hcl'), 'utf8');
  return template.replaceAll('${mount}', 'secret').replaceAll('${installation}', INSTALLATION);
}

/** Starts a node, Vault and the local cloud, and follows "By Helm alone" in docs/getting-started/install.md up to the first claim. */
export async function startPlatform({ images = [], values }: PlatformOptions = {}): Promise<Platform> {
  await using starting = new AsyncDisposableStack();
  const folder = starting.use(await scratchFolder('platform')).path;
  const vault = starting.use(await startVault());
  const { address, ca } = starting.use(await serveOverTls(vault));
  const cloud = starting.use(await startLocalCloud({ endpointAddress: HOST_ADDRESS, transitionMs: 2000 }));
  const services = await Promise.all(listServices().map(serviceImage));
  const valkey = await valkeyImage();
  const node = starting.use(await startNode({ images: [...services, valkey, ...images] }));
  await allowLogin(vault, node, {
    serviceAccounts: ['database-claim-operator', 'database-worker'],
    namespace: PLATFORM_NAMESPACE,
    policy: await vaultPolicy(),
    ...VAULT_LOGIN,
  });

  const env = { ...cloud.env, AWS_ENDPOINT_URL: node.network.urlInside(cloud.url), CHANDLER_SWEEP_INTERVAL: '2s' };
  const localValues = {
    image: { registry: LOCAL_REGISTRY, tag: LOCAL_TAG },
    installation: INSTALLATION,
    aws: { region: cloud.env.AWS_REGION },
    vault: { address, ca, ...VAULT_LOGIN },
    databases: { ca: cloud.ca },
    redis: { builtIn: { image: valkey.name } },
    services: { 'database-claim-operator': { env } },
  };
  const helm = (...args: string[]): Promise<string> =>
    runProgram('helm', args, { env: { KUBECONFIG: node.kubeconfig, HOME: folder }, cwd: REPOSITORY });

  async function upgrade(overrides: object = {}): Promise<void> {
    const [local, own] = [join(folder, 'local.json'), join(folder, 'own.json')];
    await Promise.all([writeFile(local, JSON.stringify(localValues)), writeFile(own, JSON.stringify(overrides))]);
    const release = ['chandler', 'deploy/chart', '--namespace', PLATFORM_NAMESPACE, '--values', local, '--values', own];
    await helm('upgrade', '--install', ...release, '--wait', '--timeout=3m').catch(async (cause: unknown) => {
      const pods = await node.kubectl('describe', 'pods', '--namespace', PLATFORM_NAMESPACE);
      throw new Error(`The chart did not install. Its Pods:\n${pods}`, { cause });
    });
  }

  await node.kubectl('create', 'namespace', PLATFORM_NAMESPACE);
  await node.kubectl('label', 'namespace', PLATFORM_NAMESPACE, 'pod-security.kubernetes.io/enforce=restricted');
  await upgrade(values);
  await node.apply([join(REPOSITORY, 'deploy/chart/examples/database-classes.yaml')]);

  const started = starting.move();
  return { node, vault, cloud, helm, upgrade, [Symbol.asyncDispose]: () => started.disposeAsync() };
}
