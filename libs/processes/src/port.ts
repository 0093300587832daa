import { randomInt } from 'node:crypto';
import { createServer, type ListenOptions, type Server } from 'node:net';

function tryListen(options: ListenOptions): Promise<Server | undefined> {
  return new Promise((resolve, reject) => {
    const server = createServer().unref();
    server.once('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EADDRINUSE') resolve(undefined);
      else reject(error);
    });
    server.listen(options, () => {
      resolve(server);
    });
  });
}

/** A loopback port that no other Chandler process is given while this one lives, so a server can restart on it. */
export async function reservePort(): Promise<number> {
  for (;;) {
    // Below the kernel's range for outgoing connections, which could take the port first.
    const port = randomInt(15_000, 32_000);
    // An abstract socket is a lock that the kernel frees when its holder dies.
    if (!(await tryListen({ path: `\0chandler-port-${port}` }))) continue;
    const probe = await tryListen({ host: '127.0.0.1', port });
    if (!probe) continue;
    await probe[Symbol.asyncDispose]();
    return port;
  }
}
