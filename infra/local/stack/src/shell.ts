import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Network } from '@chandler/local-services';
import { locate } from '@chandler/processes';
import { databaseSettings, type Surroundings } from './operators.ts';
import { inRepository } from './repository.ts';

/** Linked one by one: the toolchain's whole folder would also put its node, python and openssl before the user's. */
const DATABASE_CLIENTS = ['psql', 'mysql', 'valkey-cli'];

export function quote(word: string): string {
  return /^[\w/.:-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** Writes the file that points a shell at the stack, and returns its path. Tokens go there, never to the terminal. */
export async function writeShellFile({ folder, cluster, vault, valkey, network }: Surroundings): Promise<string> {
  const bin = join(folder, 'bin');
  await mkdir(bin);
  const script = (name: string, command: string): Promise<void> =>
    writeFile(join(bin, name), `#!/bin/sh\n${command} "$@"\n`, { mode: 0o700 });
  const inNode = network && (await enterNode(network, folder));
  await symlink(locate('kubectl'), join(bin, 'kubectl'));
  if (inNode) await script('in-node', inNode);
  if (cluster.loadCommand) await script('load-image', `exec ${cluster.loadCommand.map(quote).join(' ')}`);
  for (const client of DATABASE_CLIENTS) {
    await (inNode ? script(client, `${inNode} ${quote(locate(client))}`) : symlink(locate(client), join(bin, client)));
  }
  // With the user's home, it would write a cache there, and `vault login` would replace ~/.vault-token.
  await script('vault', `HOME=${quote(folder)} exec ${quote(locate('vault'))}`);
  const chandler = [process.execPath, inRepository('infra/tools/package/chandler.js')];
  await script('chandler', `exec ${chandler.map(quote).join(' ')}`);

  const variables = {
    KUBECONFIG: cluster.kubeconfig,
    // These two keep kubectl out of ~/.kube.
    KUBECACHEDIR: join(folder, 'kubectl-cache'),
    KUBERC: 'off',
    VAULT_ADDR: vault.url,
    VAULT_TOKEN: vault.token,
    REDIS_URL: valkey.url,
  };
  const lines = [
    `export PATH=${quote(bin)}:"$PATH"`,
    ...exportLines(variables),
    // Either would send the vault command somewhere else.
    'unset VAULT_AGENT_ADDR VAULT_NAMESPACE',
  ];
  return save(join(folder, 'env'), lines);
}

/** The start of a command line that runs a program in the node's network, where it finds Services by name. */
async function enterNode(network: Network, folder: string): Promise<string> {
  const settings = await save(join(folder, 'resolv.conf'), [network.resolverSettings]);
  // Only that program sees the mount. Where it fails, addresses still work.
  const mount = `${quote(locate('mount'))} --no-mtab --bind ${quote(settings)} /etc/resolv.conf; exec "$@"`;
  const words = [locate('nsenter'), ...network.namespaces, locate('unshare'), '--mount', 'sh', '-c', mount, 'in-node'];
  return `exec ${words.map(quote).join(' ')}`;
}

/** Lends the stack's Vault and cloud to an operator that the user runs against another cluster. */
export function writeOperatorFile(surroundings: Surroundings): Promise<string> {
  // The SDK prefers each of these to the endpoint and keys given here.
  const overrides = 'AWS_PROFILE AWS_SESSION_TOKEN AWS_IGNORE_CONFIGURED_ENDPOINT_URLS';
  const endpoints = 'AWS_ENDPOINT_URL_RDS AWS_ENDPOINT_URL_ELASTICACHE AWS_ENDPOINT_URL_STS';
  const lines = [...exportLines(databaseSettings(surroundings)), `unset ${overrides} ${endpoints}`];
  return save(join(surroundings.folder, 'operator-env'), lines);
}

function exportLines(variables: Record<string, string>): string[] {
  return Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`);
}

async function save(path: string, lines: string[]): Promise<string> {
  await writeFile(path, `${lines.join('\n')}\n`, { mode: 0o600 });
  return path;
}
