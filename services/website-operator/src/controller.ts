import { Website } from '@chandler/apis';
import { defineController } from '@chandler/controller';
import { Deployment, Ingress, keyOf, Pod, PodDisruptionBudget, Service } from '@chandler/kube';
import { bindingsOf, byNamespace, databasesReady, databaseWatches } from './bindings.ts';
import { deploymentFor, disruptionBudgetFor, heldTemplate, ingressFor, serviceFor, templateFor } from './children.ts';
import { ofPresentSpec, websitePods } from './pods.ts';
import { notRolledOut, rolloutStatus, waitingForDatabases } from './rollout.ts';

export const websiteController = defineController({
  for: Website,
  owns: [Deployment, Service, PodDisruptionBudget, Ingress],
  prunes: [PodDisruptionBudget, Ingress],
  watches: [websitePods, ...databaseWatches],
  indexes: { byNamespace },

  async reconcile(site, { apply, cached, cachedBy }) {
    const running = cached(Deployment, site.metadata);
    const bindings = bindingsOf(site, running, cached);
    const template = bindings.wanted ? templateFor(site, bindings.wanted) : heldTemplate(site, running, bindings.held);
    const deployment = template && (await apply(deploymentFor(site, template)));
    const others = [serviceFor(site, template), disruptionBudgetFor(site), ingressFor(site)];
    for (const child of others) if (child) await apply(child);

    const outcome =
      bindings.wanted && deployment
        ? rolloutStatus(site, deployment, ofPresentSpec(deployment, cachedBy(Pod, keyOf(site.metadata))), Date.now())
        : waitingForDatabases(site, deployment, bindings.problems);
    return { ...outcome, conditions: [...(outcome.conditions ?? []), ...databasesReady(site, bindings)] };
  },

  onFailure: notRolledOut,
});
