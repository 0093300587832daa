import { startProgram, type Program } from '@chandler/processes';
import { CONTAINERD_SOCKET } from './containerd.ts';
import { NODE_ADDRESS, POD_RANGE } from './network.ts';
import type { Sandbox } from './sandbox.ts';

/** The API server dials the kubelet by its node's name, for logs, exec and port-forward. */
export const NODE_NAME = 'localhost';

export interface KubeletOptions {
  kubeconfig: string;
  port: number;
  /** The authority of the API server's certificate, the only client that the kubelet answers. */
  ca: string;
}

export async function startKubelet(sandbox: Sandbox, { kubeconfig, port, ca }: KubeletOptions): Promise<Program> {
  const config = await sandbox.save('kubelet.json', {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    port,
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: false },
      x509: { clientCAFile: await sandbox.save('ca.crt', ca) },
    },
    authorization: { mode: 'AlwaysAllow' },
    containerRuntimeEndpoint: `unix://${CONTAINERD_SOCKET}`,
    clusterDNS: [NODE_ADDRESS],
    clusterDomain: 'cluster.local',
    resolvConf: '',
    featureGates: { KubeletInUserNamespace: true },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    localStorageCapacityIsolation: false,
    // A removed image could not be pulled again.
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'memory.available': '100Mi' },
  });
  const identity = [`--hostname-override=${NODE_NAME}`, `--node-ip=${NODE_ADDRESS}`];
  return sandbox.start('kubelet', [`--config=${config}`, `--kubeconfig=${kubeconfig}`, ...identity]);
}

export function startKubeProxy(sandbox: Sandbox, kubeconfig: string): Program {
  return sandbox.start('kube-proxy', [
    `--kubeconfig=${kubeconfig}`,
    `--hostname-override=${NODE_NAME}`,
    `--cluster-cidr=${POD_RANGE}`,
    // Replies between Pods then pass the node, even on a kernel whose bridges skip iptables.
    '--masquerade-all',
    // Zero leaves each kernel setting alone.
    '--conntrack-max-per-core=0',
    '--conntrack-tcp-timeout-established=0',
    '--conntrack-tcp-timeout-close-wait=0',
  ]);
}

export async function startCoreDns(sandbox: Sandbox, kubeconfig: string): Promise<Program> {
  const corefile = `cluster.local in-addr.arpa {
    bind ${NODE_ADDRESS}
    kubernetes {
      kubeconfig ${kubeconfig} local
    }
  }`;
  const coreDns = sandbox.start('coredns', ['-conf', await sandbox.save('Corefile', corefile)]);
  await coreDns.ready(() => coreDns.output().includes('CoreDNS-'));
  return coreDns;
}

export function startScheduler(kubeconfig: string): Program {
  return startProgram('kube-scheduler', [`--kubeconfig=${kubeconfig}`, '--leader-elect=false', '--secure-port=0']);
}
