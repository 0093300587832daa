import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
// Not from the package's index, which would add its generated API classes, 18 MB, to every bundle.
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import type { KubeconfigContext } from './kubeconfig.ts';

export interface Credentials {
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
  headers: Record<string, string>;
}

export type Plugin = () => Promise<Credentials>;

export async function readToken(path: string): Promise<string> {
  return (await readFile(path, 'utf8')).trim();
}

/** The credentials that a context spells out or keeps in files. */
export async function credentialsOf({ cluster, user }: KubeconfigContext): Promise<Credentials> {
  const token = user?.tokenFile ? await readToken(user.locate(user.tokenFile)) : user?.token;
  return {
    tls: {
      ca: await pem(cluster['certificate-authority-data'], cluster['certificate-authority'], cluster.locate),
      cert: user && (await pem(user['client-certificate-data'], user['client-certificate'], user.locate)),
      key: user && (await pem(user['client-key-data'], user['client-key'], user.locate)),
      servername: cluster['tls-server-name'] ?? undefined,
      rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    },
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...(user?.as && { 'impersonate-user': user.as }) },
  };
}

async function pem(
  data: string | null | undefined,
  file: string | null | undefined,
  locate: (path: string) => string,
): Promise<Buffer | undefined> {
  if (data) return Buffer.from(data, 'base64');
  return file ? readFile(locate(file)) : undefined;
}

/** The context's `exec` plugin, which is run again only when what it gave has expired. */
export function pluginOf({ user }: KubeconfigContext): Plugin | undefined {
  if (!user?.exec) return undefined;
  const { command } = user.exec;
  const exec = { ...user.exec, command: command.includes('/') ? user.locate(command) : command };
  const runner = new ExecAuth();

  return async () => {
    const options: RequestOptions = {};
    await runner.applyAuthentication({ name: 'user', exec }, options).catch((error: unknown) => {
      // The parser's message would quote the output, token included.
      throw error instanceof SyntaxError ? new Error(`${command} did not print JSON`) : error;
    });
    const { cert, key, headers = {} } = options;
    const { Authorization: authorization } = headers as Record<string, string | undefined>;
    return { tls: cert ? { cert, key } : {}, headers: { ...(authorization && { authorization }) } };
  };
}
