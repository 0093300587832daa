import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ControlPlane } from '@chandler/local-services';
import { inRepository } from './repository.ts';

/** Classes go first, so that no claim begins by waiting for its class. */
export async function applyExamples(cluster: ControlPlane, withNode: boolean): Promise<void> {
  const folder = inRepository('deploy/examples');
  const classes: string[] = [];
  const others: string[] = [];
  for (const name of await readdir(folder)) {
    if (!/\.(ya?ml|json)$/.test(name)) continue;
    const path = join(folder, name);
    const text = await readFile(path, 'utf8');
    // Without a node it has no volumes, and would be reported as stuck.
    if (!withNode && /^kind: PostgresCluster$/m.test(text)) continue;
    (/^kind: DatabaseClass$/m.test(text) ? classes : others).push(path);
  }
  // The example PostgresCluster names it.
  await cluster.namespace('production');
  // Client-side, so that the user's own `kubectl apply` of an edited example finds what it expects.
  await cluster.kubectl('apply', ...[...classes, ...others].map((path) => `--filename=${path}`));
}

/** The class `preview` and its server. Nothing waits for that, and it is begun late, so that it holds up no other claim. */
export async function applyPreviewClass(cluster: ControlPlane): Promise<void> {
  await cluster.kubectl('apply', `--filename=${inRepository('deploy/examples/previews/server.yaml')}`);
}
