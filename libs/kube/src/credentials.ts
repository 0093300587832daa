import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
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

/** The context's `exec` or `auth-provider` plugin, which keeps what it was given until that expires. */
export async function pluginOf({ cluster, user }: KubeconfigContext): Promise<Plugin | undefined> {
  if (!user?.exec && !user?.['auth-provider']) return undefined;
  // Loaded only here: it costs about 50 MiB and a second.
  const { KubeConfig } = await import('@kubernetes/client-node');
  const { exec, 'auth-provider': authProvider } = user;
  const command = exec?.command.includes('/') ? user.locate(exec.command) : exec?.command;
  const caFile = cluster['certificate-authority'];
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caData: cluster['certificate-authority-data'] ?? undefined,
      caFile: caFile ? cluster.locate(caFile) : undefined,
      skipTLSVerify: cluster['insecure-skip-tls-verify'] ?? false,
    },
    { name: 'user', authProvider, exec: exec && { ...exec, command } },
  );

  return async () => {
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const { cert, key, headers } = options;
    const { Authorization: authorization } = headers as Record<string, string | undefined>;
    return { tls: cert ? { cert, key } : {}, headers: { ...(authorization && { authorization }) } };
  };
}
