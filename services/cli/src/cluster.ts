import { homedir } from 'node:os';
import { join } from 'node:path';
import {
  connectionFromKubeconfig,
  createKubeClient,
  isKubeError,
  type KubeClient,
  type KubeObject,
  type Page,
} from '@chandler/kube';
import type { KindDefinition } from '@chandler/schema';
import type { Command } from 'commander';

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
}

export function withClusterOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'by default KUBECONFIG, else ~/.kube/config')
    .option('--context <name>', 'by default the current context');
}

/** A client that refuses to send any write. */
export async function connectReadOnly({ kubeconfig, context }: ClusterOptions): Promise<KubeClient> {
  const paths = [kubeconfig, process.env.KUBECONFIG].find(Boolean) ?? join(homedir(), '.kube', 'config');
  return createKubeClient({
    connection: await connectionFromKubeconfig(paths, context),
    fieldManager: 'chandler',
    beforeWrite() {
      throw new Error('this command only reads');
    },
  });
}

/** Undefined if the cluster does not have the kind. */
export async function listKind(
  kube: KubeClient,
  kind: KindDefinition,
  namespace?: string,
): Promise<Page<KubeObject> | undefined> {
  try {
    const pages = await Array.fromAsync(kube.pages(kind, { namespace }));
    return { items: pages.flatMap(({ items }) => items), resourceVersion: pages[0]?.resourceVersion ?? '' };
  } catch (cause) {
    if (isKubeError(cause, 404)) return undefined;
    throw new Error(`cannot list ${kind.plural}: ${(cause as Error).message}`, { cause });
  }
}

export function isForbidden(error: unknown): boolean {
  return error instanceof Error && isKubeError(error.cause, 403);
}

export const NOT_INSTALLED = 'this cluster has none of the kinds of Chandler; check the context, or install the chart';
