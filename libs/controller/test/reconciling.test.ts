import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { ConfigMap, Deployment, Lease, NetworkPolicy, Secret } from '@chandler/kube';
import { issueCertificate, waitFor } from '@chandler/processes';
import { startService } from '@chandler/testing';
import { describe } from 'vitest';
import { leaseNameOf, PAUSED_ANNOTATION, StalledError, watch } from '../src/index.ts';
import { isWatch, isWrite, testsOnOneCluster } from './rig.ts';
import { configMap, ready } from './widget.ts';

const test = testsOnOneCluster(22);
const quickRetries = { CHANDLER_BACKOFF_MIN: '10ms', CHANDLER_BACKOFF_MAX: '100ms' };
const finalizer = 'test.example.com/cleanup';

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

  test('of an earlier owner of the same name are waited for, without stalling', async ({ rig, expect }) => {
    await rig.start(withChild, quickRetries);
    await rig.create('a', 'first');
    await rig.observed('a');
    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await rig.create('a', 'second');
    await rig.observed('a');
    expect((await rig.condition('a', 'Reconciling')).message).toContain('garbage-collected');

    await rig.kube.delete(ConfigMap, rig.ref('a'));

    await expect.poll(async () => (await rig.kube.get(ConfigMap, rig.ref('a')))?.data.text).toBe('second');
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

describe.concurrent('a finalizer', () => {
  test('that a racing delete passes over leads to no reconcile', async ({ rig, expect }) => {
    const reconciled = [];
    const { proxy } = await rig.start({
      reconcile: async ({ spec }) => (reconciled.push(spec.text), ready),
      finalizer: { name: finalizer, finalize: async () => ({ state: 'released' }) },
    });
    const gone = Promise.withResolvers();
    proxy.inject({
      match: ({ method, body }) => method === 'PATCH' && body.includes(finalizer),
      times: 1,
      async after() {
        await rig.kube.patch(rig.Widget, rig.ref('a'), { metadata: { finalizers: [] } });
        gone.resolve(await rig.kube.delete(rig.Widget, rig.ref('a')));
      },
    });
    await rig.create('a', 'first');
    await gone.promise;

    // One name is never reconciled twice at once, so the first pass has ended by then.
    await rig.create('a', 'second');
    await rig.observed('a');

    expect(new Set(reconciled)).toEqual(new Set(['second']));
  });

  test('is set before the first reconcile, and stays until it is released', async ({ rig, expect }) => {
    let atFirstReconcile;
    let outcome = { state: 'progressing', reason: 'Deleting', message: 'not yet', recheckMs: 20 };
    await rig.start({
      reconcile: async () => ((atFirstReconcile ??= (await rig.get('a')).metadata.finalizers), ready),
      finalizer: { name: finalizer, finalize: async () => outcome },
    });
    await rig.create('a', '', { finalizers: ['other.example.com/theirs'] });
    await rig.observed('a');
    expect(atFirstReconcile).toEqual(['other.example.com/theirs', finalizer]);

    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await expect.poll(() => rig.condition('a', 'Ready')).toMatchObject({ reason: 'Deleting' });
    expect((await rig.get('a')).metadata.finalizers).toContain(finalizer);

    outcome = { state: 'released' };
    await expect.poll(async () => (await rig.get('a')).metadata.finalizers).toEqual(['other.example.com/theirs']);
  });

  test('waits, like every write but the status, while the object is paused', async ({ rig, expect }) => {
    const finalize = async () => ({ state: 'released' });
    const { proxy } = await rig.start({ ...withChild, finalizer: { name: finalizer, finalize } });
    await rig.create('a', 'before');
    await rig.observed('a');
    await rig.kube.patch(rig.Widget, rig.ref('a'), {
      metadata: { annotations: { [PAUSED_ANNOTATION]: 'true' } },
    });
    await waitFor('the pause', () => rig.condition('a', 'Paused'));
    proxy.exchanges.length = 0;

    await rig.edit('a', 'after');
    await waitFor('the edit', async () => (await rig.condition('a', 'Paused')).observedGeneration === 2);
    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await waitFor('the deletion', async () => (await rig.condition('a', 'Paused')).observedGeneration === 3);

    expect(proxy.exchanges.filter((each) => isWrite(each) && !each.path.includes('/status'))).toEqual([]);
    expect((await rig.get('a')).status.observedGeneration).toBe(1);
    await rig.kube.patch(rig.Widget, rig.ref('a'), { metadata: { annotations: null } });
    await expect.poll(() => rig.get('a')).toBeUndefined();
  });
});

describe.concurrent('an operator', () => {
  const holder = async (rig) =>
    (await rig.kube.get(Lease, { name: leaseNameOf(rig), namespace: 'platform-system' })).spec.holderIdentity;

  test('on SIGTERM finishes the reconcile under way, starts no other, and exits', async ({ rig, expect }) => {
    await rig.grant({ name: rig.name, controllers: [{ for: rig.Widget, owns: [ConfigMap] }] });
    await using operator = await startService(rig.cluster, {
      main: join(import.meta.dirname, 'operator-process.ts'),
      serviceAccount: rig.name,
      env: {
        OPERATOR: rig.name,
        CHANDLER_CONCURRENCY: '1',
        CHANDLER_LEASE_DURATION: '1h',
        CHANDLER_DRAIN_TIMEOUT: '1h',
      },
    });
    await rig.create('running', 'wait');
    await waitFor('the reconcile', () => operator.output().includes('waiting'));
    await rig.create('queued');
    await waitFor('the queue', async () => /^workqueue_depth\S* 1$/m.test(await operator.metrics()));

    operator.signal('SIGTERM');
    await expect.poll(async () => (await fetch(`${operator.url}/readyz`)).status).toBe(503);
    expect(await holder(rig)).not.toBe('');
    operator.signal('SIGUSR2');

    expect(await operator.exited).toBe(0);
    expect(await rig.condition('running', 'Ready')).toMatchObject({ status: 'True' });
    expect((await rig.get('queued')).status.observedGeneration).toBe(-1);
    expect(await holder(rig)).toBe('');
  });

  test('aborts a reconcile that outlasts the drain, and stops without it', async ({ rig, expect }) => {
    let signal;
    const reconcile = (_widget, context) => ((signal = context.signal), new Promise(() => {}));
    const operator = await rig.start({ reconcile }, { CHANDLER_DRAIN_TIMEOUT: '50ms' });
    await rig.create('a');
    await waitFor('the reconcile', () => signal);

    await operator.stop();

    expect(signal.reason.message).toContain('did not finish in time');
    expect(await holder(rig)).toBe('');
  });

  test('names the object on each log line, and tells a bug from a fault', async ({ rig, expect }) => {
    async function reconcile({ metadata }, { log }) {
      log.info('working');
      if (metadata.name === 'bug') return metadata.missing.field;
      throw new TypeError('fetch failed', { cause: new Error('refused') });
    }
    const { logs } = await rig.start({ reconcile }, { CHANDLER_BACKOFF_MIN: '1h' });
    await Promise.all([rig.create('bug'), rig.create('fault')]);
    const linesOf = (name: string) => logs.filter((line) => line.name === name);
    const about = { service: rig.name, kind: 'Widget', namespace: rig.namespace };

    await expect
      .poll(() => linesOf('fault'))
      .toMatchObject([
        { ...about, level: 'info', msg: 'working' },
        { ...about, level: 'warn', msg: 'fetch failed: refused' },
      ]);
    await expect.poll(() => linesOf('bug')).toContainEqual(expect.objectContaining({ ...about, level: 'error' }));
  });

  test('serves controller-runtime’s metrics under their names and labels', async ({ rig, expect }) => {
    const busy = Promise.withResolvers();
    const outcomes = {
      ready: () => ready,
      recheck: () => ({ ...ready, recheckMs: 3_600_000 }),
      stalled: () => Promise.reject(new StalledError('Stuck', 'help')),
      bug: () => undefined.field,
      busy: () => busy.promise,
      waiting: () => ready,
    };
    const reconcile = async ({ metadata }) => outcomes[metadata.name]();
    const operator = await rig.start({ concurrency: 1, reconcile }, { CHANDLER_BACKOFF_MIN: '1h' });
    async function samples() {
      const lines = (await operator.metrics()).split('\n').filter((line) => /^\w/.test(line));
      return Object.fromEntries(lines.map((line) => line.split(' ')).map(([name, value]) => [name, Number(value)]));
    }
    const own = '{controller="widget"}';
    const queue = '{name="widget",controller="widget"}';
    const total = (result: string) => `controller_runtime_reconcile_total{controller="widget",result="${result}"}`;
    await waitFor('leadership', operator.leads);
    expect(await samples()).toMatchObject(
      Object.fromEntries(['success', 'error', 'requeue', 'requeue_after'].map((result) => [total(result), 0])),
    );

    for (const name of Object.keys(outcomes)) await rig.create(name);

    const positive = expect.toSatisfy((value) => value > 0);
    const lease = `{name="${rig.name}.platform.example.com"}`;
    await expect.poll(samples).toMatchObject({
      [total('success')]: 1,
      [total('error')]: 2,
      [total('requeue_after')]: 1,
      [`controller_runtime_reconcile_errors_total${own}`]: 2,
      [`controller_runtime_terminal_reconcile_errors_total${own}`]: 1,
      [`controller_runtime_reconcile_panics_total${own}`]: 1,
      [`controller_runtime_reconcile_timeouts_total${own}`]: 0,
      [`controller_runtime_reconcile_time_seconds_count${own}`]: 4,
      [`controller_runtime_max_concurrent_reconciles${own}`]: 1,
      [`controller_runtime_active_workers${own}`]: 1,
      'workqueue_depth{name="widget",controller="widget",priority="0"}': 1,
      'workqueue_depth{name="widget",controller="widget",priority="-100"}': 0,
      [`workqueue_adds_total${queue}`]: 6,
      [`workqueue_retries_total${queue}`]: 2,
      [`workqueue_queue_duration_seconds_count${queue}`]: 5,
      [`workqueue_work_duration_seconds_count${queue}`]: 4,
      [`workqueue_unfinished_work_seconds${queue}`]: positive,
      [`workqueue_longest_running_processor_seconds${queue}`]: positive,
      [`leader_election_master_status${lease}`]: 1,
      [`leader_election_slowpath_total${lease}`]: 0,
      [`rest_client_requests_total{code="200",method="PUT",host="${new URL(operator.proxy.url).host}"}`]: 4,
      process_cpu_seconds_total: positive,
      process_resident_memory_bytes: positive,
    });
    const names = Object.keys(await samples());
    const bounds = (histogram: string) =>
      names.filter((name) => name.startsWith(`${histogram}_bucket`)).map((name) => /le="(.*)"/.exec(name)[1]);
    expect(bounds('controller_runtime_reconcile_time_seconds')).toHaveLength(41);
    for (const histogram of ['workqueue_queue_duration_seconds', 'workqueue_work_duration_seconds']) {
      expect(bounds(histogram).slice(0, -1).map(Math.log10)).toEqual([-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3]);
    }
    busy.resolve(ready);
  });
});
