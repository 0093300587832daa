import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { delimiter } from 'node:path';
import type { ConnectionOptions } from 'node:tls';

export interface Credentials {
  tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
  headers: Record<string, string>;
}

/** Where the API server is, and how to get the credentials of the moment. */
export interface Connection {
  server: string;
  proxyUrl?: string;
  credentials(): Promise<Credentials>;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** `KUBECONFIG`, else the Pod's service account. Never `~/.kube/config`: a cluster is chosen on purpose. */
export async function connectionFromEnvironment(env: NodeJS.ProcessEnv): Promise<Connection> {
  if (env.KUBECONFIG) return connectionFromKubeconfig(env.KUBECONFIG);
  const host = env.KUBERNETES_SERVICE_HOST;
  if (!host) throw new Error('KUBECONFIG: not set, and this is not a Pod; point it at a kubeconfig file');
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT ?? 443}`,
    credentials: async () => ({
      tls: { ca: await readFile(`${SERVICE_ACCOUNT}/ca.crt`) },
      headers: { authorization: `Bearer ${(await readFile(`${SERVICE_ACCOUNT}/token`, 'utf8')).trim()}` },
    }),
  };
}

/** The current context of a kubeconfig file, or of several listed as in `KUBECONFIG`. */
export async function connectionFromKubeconfig(paths: string): Promise<Connection> {
  // Loaded only here: it costs about 50 MiB, and a Pod does not need it.
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  for (const path of paths.split(delimiter).filter(Boolean)) {
    try {
      const file = new KubeConfig();
      file.loadFromFile(path);
      config.mergeConfig(file, Boolean(config.currentContext));
    } catch (error) {
      // eslint-disable-next-line preserve-caught-error -- a YAML error goes on to quote the file, tokens included
      throw new Error(`KUBECONFIG: cannot load ${path}: ${String(error).replace(/\n[^]*/, '')}`);
    }
  }
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error(`KUBECONFIG: ${paths} has no current context with a cluster`);

  return {
    server: cluster.server,
    proxyUrl: cluster.proxyUrl,
    async credentials() {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const { ca, cert, key, rejectUnauthorized, servername } = options;
      return {
        tls: { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true },
        headers: { ...(options.headers as Record<string, string> | undefined) },
      };
    },
  };
}
