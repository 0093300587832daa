import type { Website } from '@chandler/apis';
import { condition, type Outcome } from '@chandler/controller';
import type { Deployment } from '@chandler/kube';

/** Available means that every Pod runs the present spec: Pods of an earlier one do not count, however healthy. */
export function rolloutStatus(site: Website, deployment: Deployment): Outcome<Website> {
  const waitingFor = unfinishedPart(site.spec.replicas, deployment);
  const reason = waitingFor ? 'Progressing' : 'AllReplicasAvailable';
  const message = waitingFor ?? `${site.spec.replicas} of ${site.spec.replicas} replicas are available`;
  return {
    state: waitingFor ? 'progressing' : 'ready',
    reason,
    message,
    status: { availableReplicas: deployment.status?.availableReplicas ?? 0 },
    conditions: [condition('Available', !waitingFor, reason, message)],
  };
}

function unfinishedPart(wanted: number, { metadata, status }: Deployment): string | undefined {
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status ?? {};
  if (observedGeneration !== metadata.generation) return 'The rollout has not started yet';
  if (updatedReplicas < wanted) return `${updatedReplicas} of ${wanted} replicas run the present spec`;
  if (replicas > wanted) return `${replicas - wanted} surplus replicas have yet to stop`;
  if (availableReplicas < wanted) return `${availableReplicas} of ${wanted} replicas are available`;
  return undefined;
}

/** Applying fails only when a child is missing or differs from the spec, so the last verdict no longer holds. */
export function notRolledOut(_site: Website, failure: Outcome<Website>): Outcome<Website> {
  const { reason, message } = failure;
  const conditions = [
    condition('Ready', false, reason, message),
    condition('Available', false, 'Progressing', message),
  ];
  return { ...failure, status: { availableReplicas: undefined }, conditions };
}
