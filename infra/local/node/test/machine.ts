import { globSync, readFileSync, readlinkSync } from 'node:fs';
import { runProgram } from '@chandler/processes';

/** Those that a kubelet, kube-proxy or a network plugin would set. */
const KERNEL_SETTINGS = [
  'vm/{overcommit_memory,panic_on_oom}',
  'kernel/{panic,panic_on_oops,hostname,keys/root_max*}',
  'fs/{may_detach_mounts,inotify/*}',
  'net/ipv4/{ip_forward,conf/all/route_localnet}',
  'net/netfilter/nf_conntrack_{max,buckets,tcp_timeout_established,tcp_timeout_close_wait}',
].map((pattern) => `/proc/sys/${pattern}`);

const NODE_FOLDERS = [
  '/var/lib/{kubelet,containerd,cni,volumes}',
  '/var/log/{pods,containers}',
  '/run/{containerd,netns,chandler}',
  '/{opt/containerd,usr/libexec/kubernetes,etc/cni}',
];

export async function machineState() {
  const cgroups = await runProgram('find', ['/sys/fs/cgroup', '-ignore_readdir_race', '-type', 'd']);
  return {
    settings: Object.fromEntries(globSync(KERNEL_SETTINGS).map((path) => [path, readFileSync(path, 'utf8')])),
    // systemd makes and removes cgroups of its own all the time.
    cgroups: cgroups
      .split('\n')
      .filter((path) => /kube|k8s/.test(path) || !/\.(slice|scope|service)/.test(path))
      .sort(),
    mounts: readFileSync('/proc/self/mountinfo', 'utf8'),
    interfaces: await runProgram('ip', ['-brief', 'address']),
    routes: await runProgram('ip', ['-4', 'route']),
    folders: globSync(NODE_FOLDERS).sort(),
  };
}

/** The command lines of the processes in a user namespace, which holds a node's containers too. */
export function processesIn(namespace) {
  return globSync('/proc/[0-9]*').flatMap((path) => {
    try {
      const command = readFileSync(`${path}/cmdline`, 'utf8');
      return command && readlinkSync(`${path}/ns/user`) === namespace ? [command] : [];
    } catch {
      return [];
    }
  });
}
