import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Metrics } from '@chandler/telemetry';

/** Each check returns what is wrong, if anything. */
type Check = () => string | undefined;

export async function serveProbes(
  address: { host?: string; port: number },
  { metrics, healthz, readyz }: { metrics: Metrics; healthz: Check; readyz: Check },
): Promise<Server> {
  const checks = new Map([
    ['/healthz', healthz],
    ['/readyz', readyz],
  ]);
  const server = createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    const check = checks.get(path);
    if (path === '/metrics') metrics.serve(request, response);
    else if (check) {
      const problem = check();
      response.writeHead(problem ? 503 : 200, { 'content-type': 'text/plain' }).end(`${problem ?? 'ok'}\n`);
    } else response.writeHead(404).end();
  });
  try {
    await once(server.listen(address), 'listening');
  } catch (cause) {
    throw new Error('CHANDLER_LISTEN: cannot listen', { cause });
  }
  return server;
}
