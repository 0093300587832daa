import { ConfigMap, Secret, Service } from '@chandler/kube';
import { describe } from 'vitest';
import { watch } from '../src/index.ts';
import { isWrite, lagging, testsOnOneCluster } from './rig.ts';
import { configMap, ready, secret } from './widget.ts';

const test = testsOnOneCluster(16);

describe.concurrent('objects of others', () => {
  test('a controller for ConfigMaps makes children and reports by Events', async ({ rig, expect }) => {
    const labels = { [rig.name]: 'copy' };
    const { proxy } = await rig.start({
      for: ConfigMap,
      labelSelector: rig.name,
      only: ({ data }) => data.text !== 'skip',
      owns: [Secret],
      async reconcile({ metadata, data }, { apply }) {
        if (data.text === 'fail') throw new Error('broken on purpose');
        await apply(secret({ name: metadata.name }));
        return ready;
      },
    });
    await rig.kube.create(ConfigMap, configMap('unlabelled', '', rig.ref('unlabelled')));
    for (const text of ['skip', 'fail', 'copy'])
      await rig.kube.create(ConfigMap, configMap(text, text, { ...rig.ref(text), labels }));

    await expect
      .poll(() => rig.kube.list(Secret, rig))
      .toMatchObject([{ metadata: { ownerReferences: [{ name: 'copy' }] } }]);
    await expect.poll(rig.events).toMatchObject([{ type: 'Warning', message: 'broken on purpose' }]);
    expect(proxy.exchanges.filter(isWrite).filter(({ path }) => path.includes('/configmaps'))).toEqual([]);
  });

  test("a built-in kind's status gets only what the outcome names, and only once", async ({ rig, expect }) => {
    const metadata = { ...rig.ref('a'), labels: { [rig.name]: '' } };
    await rig.kube.create(Service, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    });
    const theirs = {
      type: 'Theirs',
      status: 'True',
      reason: 'Set',
      message: '',
      lastTransitionTime: '2020-01-01T00:00:00Z',
    };
    await rig.kube.patchStatus(Service, metadata, { status: { conditions: [theirs] } });
    const status = { loadBalancer: { ingress: [{ hostname: 'a.example.com' }] } };
    const ours = { type: 'Ours', status: 'True', reason: 'Assigned', message: 'done' };
    let passes = 0;
    const { proxy } = await rig.start({
      for: Service,
      labelSelector: rig.name,
      writesStatus: true,
      reconcile: async () => ({ ...ready, status, conditions: [ours], recheckMs: ++passes < 3 ? 1 : undefined }),
    });

    await expect.poll(() => passes).toBe(3);
    expect((await rig.kube.get(Service, metadata)).status).toMatchObject({ ...status, conditions: [theirs, ours] });
    expect(proxy.exchanges.filter(isWrite)).toHaveLength(1);
  });

  test('`when` hears of a status, and a finalizer works on a built-in kind', async ({ rig, expect }) => {
    const seen = [];
    await rig.start({
      for: Service,
      only: ({ metadata }) => metadata.namespace === rig.namespace,
      when: (previous, current) =>
        previous.status.loadBalancer.ingress?.length !== current.status.loadBalancer.ingress?.length,
      reconcile: async ({ status }) => (seen.push(status.loadBalancer.ingress?.[0].hostname), ready),
      finalizer: {
        name: 'test.example.com/own',
        finalize: async () => (seen.push('finalized'), { state: 'released' }),
      },
    });
    const metadata = rig.ref('a');
    await rig.kube.create(Service, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    });
    await expect.poll(() => seen).not.toEqual([]);

    await rig.kube.patchStatus(Service, metadata, {
      status: { loadBalancer: { ingress: [{ hostname: 'a.example.com' }] } },
    });
    await expect.poll(() => seen).toContain('a.example.com');
    await rig.kube.delete(Service, metadata);
    await expect.poll(() => rig.kube.get(Service, metadata)).toBeUndefined();
    expect(seen.at(-1)).toBe('finalized');
    expect(
      (await rig.kube.get(Service, { namespace: 'default', name: 'kubernetes' })).metadata.finalizers,
    ).toBeUndefined();
  });

  test('`list` and `patch` work under the generated RBAC, and the cache shows the patch', async ({ rig, expect }) => {
    await rig.kube.create(
      ConfigMap,
      configMap('theirs', 'before', { ...rig.ref('theirs'), labels: { [rig.name]: '' } }),
    );
    async function reconcile(_widget, { list, patch, cached }) {
      const [found] = await list(ConfigMap, { labelSelector: rig.name });
      await patch(ConfigMap, found.metadata, { data: { text: 'after' } });
      const missing = await patch(ConfigMap, rig.ref('missing'), { data: { text: '' } });
      return { ...ready, status: { text: `${cached(ConfigMap, found.metadata).data.text} ${missing}` } };
    }
    const watches = [watch(ConfigMap, { map: () => [] })];
    await rig.start({ lists: [ConfigMap], patches: [ConfigMap], watches, reconcile }, {}, { before: lagging });
    await rig.create('a');
    expect((await rig.observed('a')).status.text).toBe('after undefined');
  });

  test('a trigger reconciles, is restarted after a failure, and ends with the term', async ({ rig, expect }) => {
    const runs = [];
    let outside = 'first';
    const { stop } = await rig.start({
      indexes: { text: ({ spec }) => [spec.text] },
      triggers: [(trigger) => new Promise((_resolve, fail) => runs.push({ ...trigger, fail }))],
      reconcile: async () => ({ ...ready, status: { text: outside } }),
    });
    const shown = async () => (await rig.get('a')).status.text;
    await rig.create('a', 'topic');
    await expect.poll(shown).toBe('first');

    outside = 'announced';
    runs[0].indexed('text', 'topic').forEach(runs[0].enqueue);
    await expect.poll(shown).toBe('announced');
    outside = 'missed';
    runs[0].fail(new Error('connection lost'));
    await expect.poll(shown).toBe('missed');

    await stop();
    expect(runs.map(({ signal }) => signal.aborted)).toEqual([true, true]);
  });
});
