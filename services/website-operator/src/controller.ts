import { Website } from '@chandler/apis';
import { defineController } from '@chandler/controller';
import { Deployment, Service } from '@chandler/kube';
import { deploymentFor, serviceFor } from './children.ts';
import { notRolledOut, rolloutStatus } from './rollout.ts';

export const websiteController = defineController({
  for: Website,
  owns: [Deployment, Service],

  async reconcile(site, { apply }) {
    const deployment = await apply(deploymentFor(site));
    await apply(serviceFor(site));
    return rolloutStatus(site, deployment);
  },

  onFailure: notRolledOut,
});
