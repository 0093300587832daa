import type { SimplePod } from '@chandler/apis';
import type { Outcome } from '@chandler/controller';
import type { Pod } from '@chandler/kube';

/** After this many restarts, a command is unlikely to succeed by itself. */
const PATIENCE = 3;

export function succeeded(command: string): Outcome<SimplePod> {
  const status = { phase: 'Succeeded', command, exitCode: 0 } as const;
  return { state: 'ready', reason: 'Succeeded', message: 'The command succeeded', status };
}

export function replacing(command: string): Outcome<SimplePod> {
  const status = { phase: 'Pending', command, exitCode: undefined } as const;
  return { state: 'progressing', reason: 'Replacing', message: 'Waiting for the old Pod to end', status };
}

export function outcomeOf({ metadata, status: pod = {} }: Pod, command: string): Outcome<SimplePod> {
  if (pod.phase === 'Succeeded') return succeeded(command);
  if (metadata.deletionTimestamp) return replacing(command);

  const { state, lastState, restartCount = 0 } = pod.containerStatuses?.find(({ name }) => name === 'busybox') ?? {};
  const exitCode = (state?.terminated ?? lastState?.terminated)?.exitCode;
  const status = { phase: 'Failed', command, exitCode } as const;
  if (pod.phase === 'Failed') {
    const message = `The Pod was stopped (${pod.reason ?? 'no reason given'}); delete Pod ${metadata.name} to try again`;
    return { state: 'stalled', reason: 'PodFailed', message, status };
  }
  if (exitCode) {
    const message = `The command exited with ${exitCode} and is being retried; see kubectl logs ${metadata.name}, and correct spec.command`;
    return { state: restartCount < PATIENCE ? 'progressing' : 'stalled', reason: 'CommandFailed', message, status };
  }

  const phase = pod.phase === 'Running' ? 'Running' : 'Pending';
  const obstacle = state?.waiting?.reason ?? pod.conditions?.find(({ type }) => type === 'PodScheduled')?.reason;
  const message = `The Pod is ${phase}${obstacle ? `: ${obstacle}` : ''}`;
  return { state: 'progressing', reason: phase, message, status: { ...status, phase } };
}
