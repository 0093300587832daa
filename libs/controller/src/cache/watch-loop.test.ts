import { once } from 'node:events';
import { ConfigMap } from '@chandler/kube';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Store } from './store.ts';
import { keepCurrent } from './watch-loop.ts';

test.each([
  { server: 'has gone back', version: '5', watches: ['50', '5'] },
  { server: 'has only moved on', version: '60', watches: ['50', '50'] },
])('after a broken connection to a server that $server, watches from $watches.1', async ({ version, watches }) => {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const from: string[] = [];
  const kube = {
    async *pages() {
      yield { items: [], resourceVersion: from.length === 0 ? '50' : version };
    },
    async *watch(_kind, resourceVersion) {
      if (from.push(resourceVersion) === 1) throw new Error('connection reset');
      await once(stop.signal, 'abort');
      yield* [];
    },
  };

  await keepCurrent({
    kube,
    kind: ConfigMap,
    store: new Store(),
    filter: {},
    signal: stop.signal,
    log: { warn: vi.fn() },
  });

  await expect.poll(() => from).toEqual(watches);
});
