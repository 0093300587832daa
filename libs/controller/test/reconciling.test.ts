import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { ConfigMap, Deployment, NetworkPolicy, Secret } from '@chandler/kube';
import { issueCertificate, waitFor } from '@chandler/processes';
import { describe } from 'vitest';
import { watch } from '../src/index.ts';
import { isWatch, isWrite, testsOnOneCluster } from './rig.ts';
import { configMap, ready } from './widget.ts';

const test = testsOnOneCluster(15);
const quickRetries = { CHANDLER_BACKOFF_MIN: '10ms', CHANDLER_BACKOFF_MAX: '100ms' };

const withChild = {
  owns: [ConfigMap],
  async reconcile({ metadata, spec }, { apply }) {
    await apply(configMap(metadata.name, spec.text));
    return ready;
  },
};

/** A mutating webhook that adds a sidecar to the Deployments of one namespace. */
async function startInjector({ cluster, namespace }) {
  const { ca, cert, key } = await issueCertificate();
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = await json(incoming);
    const missing = !request.object.spec.template.spec.containers.some(({ name }) => name === 'sidecar');
    const add = { op: 'add', path: '/spec/template/spec/containers/0', value: { name: 'sidecar', image: 'proxy:1' } };
    const patch = missing && { patchType: 'JSONPatch', patch: btoa(JSON.stringify([add])) };
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true, ...patch } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const webhook = {
    name: 'sidecar.test.example.com',
    clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca) },
    rules: [{ apiGroups: ['apps'], apiVersions: ['v1'], resources: ['deployments'], operations: ['CREATE'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const [apiVersion, kind] = ['admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration'];
  await cluster.apply([{ apiVersion, kind, metadata: { name: namespace }, webhooks: [webhook] }]);
  const dryRun = ['create', 'deployment', 'probe', '--image=x', '--dry-run=server', '-oyaml', '-n', namespace];
  await waitFor('the webhook to be called', async () => (await cluster.kubectl(...dryRun)).includes('sidecar'));
  return { [Symbol.dispose]: () => server.close().closeAllConnections() };
}

describe.concurrent('children', () => {
  test('are not written again for defaults, reformatted values or a sidecar', async ({ rig, expect }) => {
    await using stack = new AsyncDisposableStack();
    stack.use(await startInjector(rig));
    const labels = { app: 'a' };
    const deployment = (image: string) => {
      const resources = { limits: { cpu: '0.5', memory: '1024Mi' } };
      const containers = [{ name: 'web', image, args: [], ports: [{ containerPort: 80 }], resources }];
      const template = { metadata: { labels }, spec: { hostNetwork: false, containers } };
      const spec = { selector: { matchLabels: labels }, template };
      return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'a' }, spec };
    };
    const { proxy } = await rig.start({
      owns: [Deployment],
      reconcile: async ({ spec }, { apply }) => (await apply(deployment(spec.text.trim())), ready),
    });
    const writes = () => proxy.exchanges.filter((each) => isWrite(each) && each.path.includes('/deployments/'));
    const containers = async () => (await rig.kube.get(Deployment, rig.ref('a'))).spec.template.spec.containers;

    await rig.create('a', 'web:1');
    await rig.observed('a');
    await rig.edit('a', 'web:1 ');
    await rig.observed('a');

    expect(writes()).toHaveLength(1);
    expect(await containers()).toMatchObject([{ name: 'sidecar' }, { resources: { limits: { cpu: '500m' } } }]);

    await rig.edit('a', 'web:2');
    await rig.observed('a');
    expect(await containers()).toMatchObject([{ name: 'sidecar' }, { image: 'web:2' }]);
  });

  test('lose a field that is no longer set, and keep one that someone else added', async ({ rig, expect }) => {
    await rig.start({
      owns: [ConfigMap],
      reconcile: async ({ spec }, { apply }) => (
        await apply({ ...configMap('a'), data: JSON.parse(spec.text) }),
        ready
      ),
    });
    await rig.create('a', '{"kept":"1","dropped":"1"}');
    await rig.observed('a');
    await rig.kube.patch(ConfigMap, rig.ref('a'), { data: { theirs: '1' } });

    await rig.edit('a', '{"kept":"1"}');
    await rig.observed('a');

    expect((await rig.kube.get(ConfigMap, rig.ref('a'))).data).toEqual({ kept: '1', theirs: '1' });
  });

  test('that are Secrets follow their data without a digest of it, and come back', async ({ rig, expect }) => {
    const secret = (text) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { key: btoa(text) } });
    await rig.start({
      owns: [Secret],
      reconcile: async ({ spec }, { apply }) => (await apply(secret(spec.text)), ready),
    });
    const live = () => rig.kube.get(Secret, rig.ref('a'));
    await rig.create('a', 'first');
    await rig.observed('a');
    const { annotations } = (await live()).metadata;

    await rig.edit('a', 'second');
    await rig.observed('a');
    expect(await live()).toMatchObject({ data: { key: btoa('second') }, metadata: { annotations } });

    await rig.kube.patch(Secret, rig.ref('a'), { data: { key: null } });
    await expect.poll(async () => (await live()).data).toEqual({ key: btoa('second') });
    await rig.kube.delete(Secret, rig.ref('a'));
    await expect.poll(async () => (await live())?.data).toEqual({ key: btoa('second') });
  });

  test('get back an empty selector that was narrowed by hand', async ({ rig, expect }) => {
    const spec = { podSelector: {}, policyTypes: ['Ingress'] };
    const policy = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { name: 'a' }, spec };
    await rig.start({ owns: [NetworkPolicy], reconcile: async (_widget, { apply }) => (await apply(policy), ready) });
    await rig.create('a');
    await rig.observed('a');

    await rig.kube.patch(NetworkPolicy, rig.ref('a'), { spec: { podSelector: { matchLabels: { only: 'me' } } } });

    await expect.poll(async () => (await rig.kube.get(NetworkPolicy, rig.ref('a'))).spec).toEqual(spec);
  });

  test('never replace an object that appears just before the write', async ({ rig, expect }) => {
    const { proxy } = await rig.start(withChild);
    const theirs = configMap('a', 'theirs', rig.ref('a'));
    const match = (each) => isWrite(each) && each.path.includes('/configmaps/');
    proxy.inject({ match, times: 1, before: () => rig.kube.create(ConfigMap, theirs) });

    await rig.create('a', 'ours');
    await rig.observed('a');

    expect(await rig.condition('a', 'Stalled')).toMatchObject({ reason: 'NameConflict' });
    expect((await rig.kube.get(ConfigMap, rig.ref('a'))).data.text).toBe('theirs');
  });

  test('of an earlier owner of the same name are waited for, then used, and made anew once collected', async ({
    rig,
    expect,
  }) => {
    await rig.start(withChild, quickRetries);
    await rig.create('a', 'first');
    await rig.observed('a');
    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await rig.create('a', 'second');
    await rig.observed('a');
    expect((await rig.condition('a', 'Reconciling')).message).toContain('garbage-collected');

    const child = () => rig.kube.get(ConfigMap, rig.ref('a'));
    await expect.poll(child).toMatchObject({ data: { text: 'second' } });
    await expect.poll(() => rig.condition('a', 'Ready')).toMatchObject({ status: 'True' });

    await rig.kube.delete(ConfigMap, rig.ref('a'));
    const { uid } = (await rig.kube.get(rig.Widget, rig.ref('a'))).metadata;
    await expect.poll(child).toMatchObject({ data: { text: 'second' }, metadata: { ownerReferences: [{ uid }] } });
  });

  test('that the API server finds invalid stall their owner', async ({ rig, expect }) => {
    await rig.start({ owns: [ConfigMap], reconcile: (_widget, { apply }) => apply(configMap('Not_A_Name')) });
    await rig.create('a');
    await rig.observed('a');
    expect(await rig.condition('a', 'Stalled')).toMatchObject({
      reason: 'InvalidChild',
      message: expect.stringContaining('metadata.name'),
    });
  });
});

describe.concurrent('a reconcile', () => {
  test('is not triggered by a status write, its own or another’s', async ({ rig, expect }) => {
    let runs = 0;
    await rig.start({
      concurrency: 1,
      reconcile: async ({ metadata }) => ({ ...ready, status: { text: metadata.name === 'a' ? String(++runs) : '' } }),
    });
    await rig.create('a');
    await rig.kube.replaceStatus(rig.Widget, { ...(await rig.observed('a')), status: { text: 'theirs' } });

    await rig.sentinel();

    expect(runs).toBe(1);
    await rig.kube.patch(rig.Widget, rig.ref('a'), { metadata: { labels: { touched: 'yes' } } });
    await expect.poll(() => runs).toBe(2);
  });

  test('follows a mapped watch through its index, label filter and trim', async ({ rig, expect }) => {
    const labels = { shared: rig.name };
    const { proxy } = await rig.start({
      indexes: { source: ({ spec }) => [spec.text] },
      reads: [Secret],
      watches: [
        watch(ConfigMap, {
          labelSelector: `shared=${rig.name}`,
          trim: (object) => ({ ...object, data: { text: object.data.text } }),
          map: ({ metadata }, indexed) => indexed('source', metadata.name),
        }),
      ],
      async reconcile({ spec }, { cached, fetch }) {
        await fetch(Secret, rig.ref('absent'));
        return { ...ready, status: { text: JSON.stringify(cached(ConfigMap, rig.ref(spec.text))?.data ?? null) } };
      },
    });
    const shown = async () => (await rig.get('a')).status.text;
    await rig.kube.create(ConfigMap, {
      ...configMap('source', '', rig.ref('source')),
      data: { text: '1', big: '' },
    });
    await rig.create('a', 'source');
    await expect.poll(shown).toBe('null');

    await rig.kube.patch(ConfigMap, rig.ref('source'), { metadata: { labels } });
    await expect.poll(shown).toBe('{"text":"1"}');
    await rig.kube.patch(ConfigMap, rig.ref('source'), { data: { text: '2' } });
    await expect.poll(shown).toBe('{"text":"2"}');
    await rig.kube.patch(ConfigMap, rig.ref('source'), { metadata: { labels: null } });
    await expect.poll(shown).toBe('null');
    expect(proxy.exchanges.find(isWatch('configmaps')).path).toContain('labelSelector=shared');
  });

  test('follows the status of a sibling that the same controller wrote', async ({ rig, expect }) => {
    const map = ({ metadata }) => (metadata.name === 'source' ? [rig.ref('follower')] : []);
    const written = Promise.withResolvers();
    const operator = await rig.start({
      watches: [watch(rig.Widget, { map })],
      async reconcile({ metadata }, { cached }) {
        if (metadata.name === 'source') return written.promise;
        return { ...ready, status: { text: cached(rig.Widget, rig.ref('source'))?.status.text ?? 'none' } };
      },
    });
    await rig.create('source');
    await rig.create('follower');
    await Promise.all([rig.observed('follower'), operator.watching('widgets')]);
    // The reply to the write comes first, which makes the watch's event old news.
    const stall = operator.proxy.stall(isWatch('widgets'));

    written.resolve({ ...ready, status: { text: 'shared' } });

    await expect.poll(async () => (await rig.get('follower')).status.text).toBe('shared');
    stall[Symbol.dispose]();
  });

  test('goes ahead although an index, a map and a lane throw', async ({ rig, expect }) => {
    const broken = () => {
      throw new Error('broken');
    };
    await rig.create('a');
    const watches = [watch(rig.Widget, { map: broken })];
    const { logs } = await rig.start({ indexes: { broken }, lane: broken, watches });

    await rig.observed('a');
    await rig.sentinel();

    expect(new Set(logs.filter(({ level, name }) => level === 'error' && name === 'a').map(({ msg }) => msg))).toEqual(
      new Set(['index broken', 'lane', 'map'].map((callback) => `the controller's ${callback} threw`)),
    );
  });

  test('that raced with an edit does not report on the new spec', async ({ rig, expect }) => {
    const { proxy } = await rig.start({ reconcile: async ({ spec }) => ({ ...ready, status: { text: spec.text } }) });
    proxy.inject({ match: isWrite, times: 1, before: () => rig.edit('a', 'new') });

    await rig.create('a', 'old');

    expect((await rig.observed('a')).status).toMatchObject({ observedGeneration: 2, text: 'new' });
    expect(proxy.exchanges.filter(isWrite).map(({ status }) => status)).toEqual([409, 200]);
  });

  test('is aborted at its deadline, and tried again', async ({ rig, expect }) => {
    let hang = true;
    async function reconcile(_widget, { signal }) {
      if (hang) await once(signal, 'abort');
      signal.throwIfAborted();
      return ready;
    }
    const operator = await rig.start({ reconcile }, { ...quickRetries, CHANDLER_RECONCILE_TIMEOUT: '200ms' });
    await rig.create('a');
    await rig.observed('a');
    expect((await rig.condition('a', 'Reconciling')).message).toBe('the reconcile passed its deadline of 0.2 s');

    hang = false;

    await expect.poll(() => rig.condition('a', 'Ready')).toMatchObject({ status: 'True' });
    expect(await operator.metrics()).toMatch(/^controller_runtime_reconcile_timeouts_total\S* [1-9]/m);
  });

  test('comes round again at each resync', async ({ rig, expect }) => {
    let runs = 0;
    await rig.start({ reconcile: async () => (runs++, ready) }, { CHANDLER_RESYNC_INTERVAL: '100ms' });
    await rig.create('a');
    await expect.poll(() => runs).toBeGreaterThan(2);
  });

  test('counts repeats of an Event on one object', async ({ rig, expect }) => {
    let runs = 0;
    async function reconcile(_widget, { event }) {
      event({ type: 'Warning', reason: 'Repeated', message: 'again' });
      event({ type: 'Normal', reason: 'Varied', message: `run ${++runs}` });
      return runs < 30 ? { ...ready, recheckMs: 1 } : { ...ready, reason: 'Finished' };
    }
    await rig.start({ reconcile });
    const { uid } = (await rig.create('a')).metadata;
    await waitFor('every run', async () => (await rig.condition('a', 'Ready')).reason === 'Finished');

    const { Repeated, Varied } = Object.groupBy(await rig.events(), ({ reason }) => reason);
    expect(Repeated).toMatchObject([{ type: 'Warning', involvedObject: { kind: 'Widget', name: 'a', uid } }]);
    expect(Repeated[0].count).toBeGreaterThanOrEqual(5);
    expect(Varied).toHaveLength(11);
  });
});
