import { Website } from '@chandler/apis';
import { defineController } from '@chandler/controller';
import { Deployment, Ingress, keyOf, Pod, PodDisruptionBudget, Service } from '@chandler/kube';
import { deploymentFor, disruptionBudgetFor, ingressFor, serviceFor } from './children.ts';
import { ofPresentSpec, websitePods } from './pods.ts';
import { notRolledOut, rolloutStatus } from './rollout.ts';

export const websiteController = defineController({
  for: Website,
  owns: [Deployment, Service, PodDisruptionBudget, Ingress],
  prunes: [PodDisruptionBudget, Ingress],
  watches: [websitePods],

  async reconcile(site, { apply, cachedBy }) {
    const deployment = await apply(deploymentFor(site));
    for (const child of [serviceFor(site), disruptionBudgetFor(site), ingressFor(site)]) if (child) await apply(child);
    const pods = ofPresentSpec(site, cachedBy(Pod, keyOf(site.metadata)));
    return rolloutStatus(site, deployment, pods, Date.now());
  },

  onFailure: notRolledOut,
});
