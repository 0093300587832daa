import type { SimplePod } from '@chandler/apis';
import type { Live, Pod } from '@chandler/kube';

export function wordsOf({ spec }: SimplePod): string[] {
  return spec.command.match(/\P{White_Space}+/gu) ?? [];
}

/** The kubelet would read `$(NAME)` as a variable, and `$$` as one `$`. */
function commandOf(simplePod: SimplePod): string[] {
  return wordsOf(simplePod).map((word) => word.replace(/\$(?=[$(])/g, () => '$$'));
}

export function podFor(simplePod: SimplePod): Pod {
  const { name } = simplePod.metadata;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { app: name } },
    spec: {
      restartPolicy: 'OnFailure',
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true, runAsUser: 65_534, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        {
          name: 'busybox',
          image: 'busybox',
          imagePullPolicy: 'IfNotPresent',
          command: commandOf(simplePod),
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        },
      ],
    },
  };
}

/** Whether this is the SimplePod's own Pod, and runs another command. Someone else's is left for `apply` to report. */
export function isOutdated(pod: Pod, simplePod: Live<SimplePod>): boolean {
  const own = pod.metadata.ownerReferences?.some(({ uid }) => uid === simplePod.metadata.uid) ?? false;
  const running = pod.spec?.containers.find(({ name }) => name === 'busybox')?.command;
  return own && running?.join(' ') !== commandOf(simplePod).join(' ');
}
