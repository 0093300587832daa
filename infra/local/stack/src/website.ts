import { Website } from '@chandler/apis';
import { findCondition, type KubeClient } from '@chandler/kube';
import { waitFor } from '@chandler/processes';

export const EXAMPLE_WEBSITE = { namespace: 'default', name: 'hello-ceytech' };

/** What the example Website's status says, and why it will go on saying so. */
export async function describeWebsite(kube: KubeClient, signal: AbortSignal): Promise<string> {
  const { reason, message } = await waitFor(
    `Website ${EXAMPLE_WEBSITE.name} to have a status`,
    async () => {
      const site = await kube.get(Website, EXAMPLE_WEBSITE, { signal });
      return site && findCondition(site, 'Available');
    },
    { signal },
  );
  const why = reason === 'Progressing' ? '. It stays so: this cluster has no node to run Pods' : '';
  return `${reason}: ${message}${why}`;
}
