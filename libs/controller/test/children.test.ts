import { ConfigMap, Secret } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { describe } from 'vitest';
import { keptFor, watch } from '../src/index.ts';
import { isWatch, testsOnOneCluster } from './rig.ts';
import { configMap, ready } from './widget.ts';

const test = testsOnOneCluster(5);
const lagging = (proxy) => proxy.inject({ match: isWatch('configmaps'), before: () => new Promise(() => {}) });
const secret = (metadata) => ({ apiVersion: 'v1', kind: 'Secret', metadata });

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
