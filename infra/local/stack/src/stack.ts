import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { NODE_PROGRAMS } from '@chandler/local-node';
import { scratchFolder } from '@chandler/processes';
import { Lifetime } from './lifetime.ts';
import { OPERATORS } from './operators.ts';
import { startUp } from './start-up.ts';
import { supervise, type Supervisor } from './supervisor.ts';

const SERVERS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'vault', 'valkey-server'];

/** Runs the stack until a signal or a failure, removes every trace of it, and returns the exit code. */
export async function runStack({ withNode }: { withNode: boolean }): Promise<number> {
  const lifetime = new Lifetime();
  const fail = lifetime.end.bind(lifetime);
  // Never removed: Ctrl-C arrives twice, from the terminal and from npm.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      lifetime.end();
    });
  }
  // The local cloud runs in this process.
  process.on('uncaughtException', (error) => {
    fail(new Error(`The local stack or the local cloud has a bug: ${error.stack ?? error.message}`));
  });

  let supervisor: Supervisor | undefined;
  async function begin(): Promise<void> {
    const folder = (await lifetime.own(() => scratchFolder('stack'))).path;
    const logs = join(folder, 'logs');
    await lifetime.run(() => mkdir(logs));
    supervisor = supervise({ names: [...SERVERS, ...NODE_PROGRAMS, ...OPERATORS], logs, onExit: fail });
    await startUp({ lifetime, supervisor, folder, logs, withNode });
  }
  console.log('Starting the local stack');
  begin().catch(fail);

  const failure = await lifetime.ended;
  if (failure) {
    console.error(`\n${failure.message.trimEnd()}`);
    // Otherwise a part that is still starting would wait out its time limit for the one that has gone.
    supervisor?.killAll();
  }
  console.log('\nStopping');
  try {
    await lifetime[Symbol.asyncDispose]();
  } catch (error) {
    console.error('Something could not be removed:', error);
    return 1;
  }
  console.log('Stopped');
  return failure ? 1 : 0;
}
