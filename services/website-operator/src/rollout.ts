import type { Website } from '@chandler/apis';
import { condition, type Outcome } from '@chandler/controller';
import type { Deployment, Pod } from '@chandler/kube';
import { labelsOf, selectorOf } from './labels.ts';
import { obstaclesTo } from './obstacles.ts';

/** Available means that every Pod runs the present spec: Pods of an earlier one do not count, however healthy. */
export function rolloutStatus(
  site: Website,
  deployment: Deployment,
  pods: readonly Pod[],
  now: number,
): Outcome<Website> {
  const waitingFor = unfinishedPart(site.spec.replicas, deployment);
  const reason = waitingFor ? 'Progressing' : 'AllReplicasAvailable';
  const message = waitingFor ?? `${site.spec.replicas} of ${site.spec.replicas} replicas are available`;
  const report = {
    reason,
    message,
    status: countsOf(site, deployment),
    conditions: [condition('Available', !waitingFor, reason, message)],
  };
  if (!waitingFor) return { ...report, state: 'ready' };

  const obstacles = obstaclesTo(site, deployment, pods);
  const stall = obstacles.find(({ stallsAt }) => stallsAt <= now);
  if (stall) return { ...report, state: 'stalled', reason: stall.reason, message: stall.message };
  const [next] = obstacles.toSorted((a, b) => a.stallsAt - b.stallsAt);
  if (!next) return { ...report, state: 'progressing' };
  return { ...report, state: 'progressing', message: `${message}. ${next.message}`, recheckMs: next.stallsAt - now };
}

export function waitingForDatabases(
  site: Website,
  deployment: Deployment | undefined,
  problems: readonly string[],
): Outcome<Website> {
  const message = `${deployment ? 'The Pods keep their earlier spec' : 'No Pod is started'} while ${problems.join('; ')}`;
  const conditions = [condition('Available', false, 'Progressing', message)];
  return {
    state: 'progressing',
    reason: 'WaitingForDatabase',
    message,
    status: countsOf(site, deployment),
    conditions,
  };
}

function countsOf(site: Website, deployment: Deployment | undefined): Outcome<Website>['status'] {
  const { replicas = 0, availableReplicas = 0 } = deployment?.status ?? {};
  return { availableReplicas, replicas, selector: selectorOf(labelsOf(site)) };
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
