import { readFile } from 'node:fs/promises';
import type { KubeObject } from '@chandler/kube';
import { parse } from 'yaml';
import { inRepository } from './repository.ts';

/** What the chart adds to the built-in roles, so that `edit` and `view` cover Chandler's kinds. */
export async function tenantRoles(): Promise<KubeObject[]> {
  const text = await readFile(inRepository('deploy/chart/generated/tenant-rules.yaml'), 'utf8');
  return Object.entries(parse(text) as Record<string, unknown>).map(([role, rules]) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: `chandler-${role}`, labels: { [`rbac.authorization.k8s.io/aggregate-to-${role}`]: 'true' } },
    rules,
  }));
}
