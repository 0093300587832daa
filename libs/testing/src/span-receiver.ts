import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface SpanReceiver extends Disposable {
  /** Makes a service export its spans here. */
  readonly env: Record<string, string>;
  /** The JSON of each export, as it came. */
  readonly exports: string[];
}

/** An OTLP receiver on loopback. */
export async function startSpanReceiver(): Promise<SpanReceiver> {
  const exports: string[] = [];
  const server = createServer((request, response) => {
    text(request).then(
      (body) => (exports.push(body), response.end('{}')),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    },
    exports,
    [Symbol.dispose]() {
      server.close().closeAllConnections();
    },
  };
}
