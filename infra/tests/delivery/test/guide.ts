import { readFileSync } from 'node:fs';
import { copyFile, symlink } from 'node:fs/promises';
import { runProgram, scratchFolder } from '@chandler/processes';
import { codeIn } from '@chandler/testing/markdown';
import { EXAMPLE_VALUES, REPO } from './manifests.ts';

/** The shell blocks under one heading of the install guide. */
export function stepsUnder(heading) {
  return codeIn('sh', readFileSync(`${REPO}/docs/getting-started/install.md`, 'utf8'), heading);
}

/** Runs a block as a reader would, who has copied the example values. */
export async function follow(cluster, step) {
  await using checkout = await scratchFolder('guide');
  for (const folder of ['argocd', 'deploy']) await symlink(`${REPO}/${folder}`, `${checkout.path}/${folder}`);
  await copyFile(EXAMPLE_VALUES, `${checkout.path}/my-values.yaml`);
  const env = { HOME: checkout.path, KUBECONFIG: cluster.kubeconfig };
  return await runProgram('bash', ['-euo', 'pipefail', '-c', step], { cwd: checkout.path, env });
}
