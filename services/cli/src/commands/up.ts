import { join } from 'node:path';
import type { AddCommand } from '../command.ts';
import { HOME } from '../home.ts';

export const addUp: AddCommand = (program) => {
  program
    .command('up')
    .summary('run everything on this machine, with no cluster or AWS account')
    .description(
      'Run a Kubernetes control plane, Vault, a stand-in for AWS and the operators on loopback, and take the example ' +
        'claim to a working database. Ctrl-C removes it all. It needs Linux, and micromamba, mamba or conda, with ' +
        'which it installs about 2 GB of programs once.',
    )
    .option('--node', "add a real node, so that Pods run; needs root and Debian's packages")
    .action(({ node }: { node?: boolean }) => {
      if (!process.execve) throw new Error('The local stack needs Linux; use WSL or a virtual machine');
      const [toolchain, start] = [join(HOME, 'infra/local/toolchain/run'), join(HOME, 'infra/local/stack/start')];
      // The stack takes this process's place, and so its signals.
      process.execve(toolchain, [toolchain, start, ...(node ? ['--node'] : [])], process.env);
    });
};
