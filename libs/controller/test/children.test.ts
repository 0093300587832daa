import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigMap, Deployment, PriorityClass, Secret } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { describe } from 'vitest';
import { keptFor, watch } from '../src/index.ts';
import { lagging, testsOnOneCluster } from './rig.ts';
import { configMap, ready, secret } from './widget.ts';

const test = testsOnOneCluster(16);

describe.concurrent('remove', () => {
  test('deletes a child, and the cache shows it gone or terminating ahead of the watch', async ({ rig, expect }) => {
    const seen = {};
    async function reconcile(_widget, { apply, cached, remove }) {
      for (const [name, finalizers] of Object.entries({ plain: undefined, held: ['test.example.com/hold'] })) {
        if (seen[name]) continue;
        const gone = await remove(await apply(configMap(name, '', { finalizers })));
        seen[name] = { gone, cached: cached(ConfigMap, rig.ref(name))?.metadata };
      }
      return ready;
    }
    await rig.start({ owns: [ConfigMap], removes: [ConfigMap], reconcile }, {}, { before: lagging });

    await rig.sentinel();

    expect(seen.plain).toEqual({ gone: true, cached: undefined });
    expect(seen.held).toMatchObject({ gone: false, cached: { deletionTimestamp: expect.any(String) } });
    expect(await rig.kube.get(ConfigMap, rig.ref('plain'))).toBeUndefined();
  });

  test('spares a later object of the same name', async ({ rig, expect }) => {
    let gone;
    async function reconcile(_widget, { apply, remove }) {
      if (gone !== undefined) return ready;
      const child = await apply(configMap('child'));
      await rig.kube.delete(ConfigMap, child.metadata);
      await rig.kube.create(ConfigMap, configMap('child', 'later', rig.ref('child')));
      gone = await remove(child);
      return ready;
    }
    await rig.start({ owns: [ConfigMap], removes: [ConfigMap], reconcile });

    await rig.sentinel();

    expect(gone).toBe(true);
    expect((await rig.kube.get(ConfigMap, rig.ref('child'))).data.text).toBe('later');
  });

  test("deletes a child's child and what is kept for the owner, but no stranger", async ({ rig, expect }) => {
    const results = {};
    async function reconcile(widget, { apply, remove }) {
      const { apiVersion, kind, metadata } = await apply(configMap('child'));
      const parent = { apiVersion, kind, name: 'child', uid: metadata.uid, controller: true };
      const ties = {
        grandchild: { ownerReferences: [parent] },
        kept: { annotations: keptFor(widget) },
        'kept-for-another': { annotations: keptFor({ ...widget, metadata: { name: 'another' } }) },
        'of-an-earlier-child': { ownerReferences: [{ ...parent, uid: 'earlier' }], annotations: keptFor(widget) },
        stranger: {},
      };
      for (const [name, tie] of Object.entries(ties)) {
        const made = await rig.kube.apply(Secret, secret({ ...rig.ref(name), ...tie }));
        results[name] = await remove(made).catch(({ message }) => message);
      }
      return ready;
    }
    await rig.start({ owns: [ConfigMap], watches: [watch(Secret, { map: () => [] })], removes: [Secret], reconcile });

    await rig.sentinel();

    const left = (await rig.kube.list(Secret, { namespace: rig.namespace })).map(({ metadata }) => metadata.name);
    expect(left).toEqual(['kept-for-another', 'of-an-earlier-child', 'stranger']);
    expect(results.stranger).toBe('Secret stranger was not deleted, because it does not belong to this Widget');
  });
});

describe.concurrent('a kept child', () => {
  const keeping = {
    owns: [ConfigMap],
    prunes: [ConfigMap],
    async reconcile({ spec }, { apply }) {
      if (spec.text !== 'skip') await apply(configMap('data', 'precious'), { keep: spec.text !== 'own' });
      return ready;
    },
  };

  test('has no owner, is repaired, is not pruned, and passes only to an owner of its name', async ({ rig, expect }) => {
    const data = () => rig.kube.get(ConfigMap, rig.ref('data'));
    await rig.start(keeping);
    await rig.create('a');
    await rig.observed('a');
    const { metadata } = await data();
    expect(metadata.ownerReferences).toBeUndefined();

    await rig.kube.patch(ConfigMap, metadata, { data: { text: 'edited' } });
    await waitFor('the repair', async () => (await data()).data.text === 'precious');
    await rig.edit('a', 'skip');
    await rig.observed('a');
    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await Promise.all([rig.create('a'), rig.create('b')]);
    await Promise.all([rig.observed('a'), rig.observed('b')]);

    expect((await rig.condition('a', 'Ready')).status).toBe('True');
    expect((await rig.condition('b', 'Stalled')).reason).toBe('NameConflict');
    expect((await data()).metadata.uid).toBe(metadata.uid);
  });

  test('gains and loses its owner reference as `keep` changes', async ({ rig, expect }) => {
    await rig.start(keeping);
    await rig.create('a');
    const owners = [];
    for (const text of ['keep', 'own', 'keep']) {
      await rig.edit('a', text);
      await rig.observed('a');
      owners.push((await rig.kube.get(ConfigMap, rig.ref('data'))).metadata.ownerReferences?.length ?? 0);
    }
    expect(owners).toEqual([0, 1, 0]);
  });
});

describe.concurrent('a field that another writer keeps changing', () => {
  const contested = async (rig) => (await rig.events()).filter(({ reason }) => reason === 'FieldContested');
  const applying = (kind, childOf) => ({
    owns: [kind],
    reconcile: async (widget, { apply }) => (await apply(childOf(widget)), ready),
  });

  test('is put back ever more slowly, and at once again when the fight is over', async ({ rig, expect }) => {
    const windowMs = 4000;
    const controller = applying(ConfigMap, () => configMap('child', 'ours'));
    const { proxy } = await rig.start(controller, { CHANDLER_CONTENTION_WINDOW: `${windowMs}ms` });
    await rig.sentinel();
    const child = rig.ref('child');
    async function round() {
      await rig.kube.patch(ConfigMap, child, { data: { text: 'theirs' } });
      await waitFor('the repair', async () => (await rig.kube.get(ConfigMap, child)).data.text === 'ours');
    }
    const requests = (method) =>
      proxy.exchanges.filter((each) => each.method === method && each.path.includes('/configmaps/child'));

    await round();
    expect(await contested(rig)).toEqual([]);
    for (let rounds = 1; rounds < 10; rounds++) await round();

    const [previous, last] = requests('PATCH').slice(-2);
    expect(last.at - previous.at).toBeGreaterThan(windowMs / 4);
    expect(await contested(rig)).toMatchObject([
      { type: 'Warning', message: expect.stringContaining('admin keeps changing .data.text of ConfigMap child') },
    ]);

    // Quiet time is the very condition here. Only a repair within a fight reads the child, to name the rival.
    await sleep(2 * windowMs);
    const reads = requests('GET').length;
    for (let rounds = 0; rounds < 3; rounds++) await round();
    expect(requests('GET')).toHaveLength(reads);
  });

  test('is named inside a list, and its neighbours are not blamed', async ({ rig, expect }) => {
    const labels = { app: 'web' };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'ours' }] } };
    const spec = { selector: { matchLabels: labels }, template };
    await rig.start(
      applying(Deployment, () => ({ ...secret({ name: 'web' }), apiVersion: 'apps/v1', kind: 'Deployment', spec })),
    );
    await rig.sentinel();
    const patch = (manager, container) =>
      rig.cluster.kubectl(
        'patch',
        'deployment/web',
        `--namespace=${rig.namespace}`,
        `--field-manager=${manager}`,
        `--patch=${JSON.stringify({ spec: { template: { spec: { containers: [container] } } } })}`,
      );
    await patch('injector', { name: 'sidecar', image: 'sidecar' });

    const [{ message }] = await waitFor('the Event', async () => {
      await patch('image-updater', { name: 'web', image: 'theirs' });
      const events = await contested(rig);
      return events.length > 0 && events;
    });

    expect(message).toContain('image-updater keeps changing .spec.template.spec.containers[{"name":"web"}].image of');
    expect(message).not.toContain('injector');
  });

  test('never holds back a new password, or the repair of another field', async ({ rig, expect }) => {
    const childOf = ({ spec }) => ({
      ...secret({ name: 'login' }),
      data: { password: btoa(spec.text), user: btoa('app') },
    });
    await rig.start(applying(Secret, childOf), { CHANDLER_CONTENTION_WINDOW: '10h' });
    await rig.create('a', 'first');
    await rig.observed('a');
    const read = async (key) => atob((await rig.kube.get(Secret, rig.ref('login'))).data[key]);
    const spoil = (key) => rig.kube.patch(Secret, rig.ref('login'), { data: { [key]: btoa('theirs') } });
    for (let rounds = 0; rounds < 5; rounds++) {
      await spoil('password');
      await waitFor('the repair', async () => (await read('password')) === 'first');
    }

    await spoil('user');
    await expect.poll(() => read('user')).toBe('app');
    await spoil('password');
    await rig.edit('a', 'second');
    await expect.poll(() => read('password')).toBe('second');
    expect(await contested(rig)).toMatchObject([{ message: expect.stringContaining('.data.password of Secret') }]);
  });
});

describe.concurrent('children elsewhere', () => {
  const priorityClass = (name) => ({
    apiVersion: PriorityClass.apiVersion,
    kind: 'PriorityClass',
    metadata: { name },
    value: 1,
  });

  test('are repaired, pruned, and deleted after the finalizer, except kept ones', async ({ rig, expect }) => {
    const namespace = await rig.cluster.namespace();
    const there = (name) => rig.kube.get(ConfigMap, { name, namespace });
    const names = async () => (await rig.kube.list(ConfigMap, { namespace })).map(({ metadata }) => metadata.name);
    let atFinalizing;
    await rig.start({
      ownsElsewhere: [ConfigMap, PriorityClass],
      prunes: [ConfigMap],
      async reconcile({ spec }, { apply, children }) {
        for (const name of spec.text.split(' ')) await apply(configMap(name, 'ours', { namespace }));
        await apply(configMap('kept', '', { namespace }), { keep: true });
        await apply(priorityClass(rig.name));
        return { ...ready, status: { text: children(PriorityClass)[0].metadata.name } };
      },
      finalizer: {
        name: 'test.example.com/own',
        finalize: async () => ((atFinalizing ??= await names()), { state: 'released' }),
      },
    });
    await rig.create('a', 'one two');
    expect((await rig.observed('a')).status.text).toBe(rig.name);

    await rig.kube.patch(ConfigMap, { name: 'one', namespace }, { data: { text: 'edited' } });
    await expect.poll(async () => (await there('one')).data.text).toBe('ours');
    await rig.edit('a', 'one');
    await expect.poll(names).toEqual(['kept', 'one']);

    const hold = (finalizers) => rig.kube.patch(ConfigMap, { name: 'one', namespace }, { metadata: { finalizers } });
    await hold(['test.example.com/hold']);
    await rig.kube.delete(rig.Widget, rig.ref('a'));
    await expect
      .poll(() => rig.condition('a', 'Ready'))
      .toMatchObject({ message: 'Waiting for ConfigMap one to be deleted' });
    await hold([]);
    await expect.poll(() => rig.get('a')).toBeUndefined();
    expect(atFinalizing).toEqual(['kept', 'one']);
    expect(await names()).toEqual(['kept']);
    expect(await rig.kube.get(PriorityClass, { name: rig.name })).toBeUndefined();
  });

  test('are safe from a namesake of the owner in another namespace', async ({ rig, expect }) => {
    const rival = { name: 'a', namespace: await rig.cluster.namespace() };
    const reconcile = async (_widget, { apply }) => (
      await apply(configMap('shared', '', { namespace: rival.namespace })),
      ready
    );
    await rig.start({ ownsElsewhere: [ConfigMap], reconcile });
    await rig.create('a');
    await rig.observed('a');

    await rig.create('a', '', rival);
    await expect
      .poll(async () => (await rig.kube.get(rig.Widget, rival)).status.conditions?.[0].reason)
      .toBe('NameConflict');
    await rig.kube.delete(rig.Widget, rival);
    await expect.poll(() => rig.kube.get(rig.Widget, rival)).toBeUndefined();

    expect(await rig.kube.get(ConfigMap, { ...rival, name: 'shared' })).toBeDefined();
  });

  test('are refused unless declared', async ({ rig, expect }) => {
    await rig.start({ owns: [PriorityClass], reconcile: (_widget, { apply }) => apply(priorityClass(rig.name)) });
    await rig.create('a');
    await expect.poll(async () => (await rig.condition('a', 'Ready'))?.message).toContain('ownsElsewhere');
    expect(await rig.kube.get(PriorityClass, { name: rig.name })).toBeUndefined();
  });
});
