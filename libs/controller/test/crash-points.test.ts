import { join } from 'node:path';
import { ConfigMap, findCondition } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { testCrashPoints } from '@chandler/testing';
import { describe } from 'vitest';
import { testsOnOneCluster } from './rig.ts';

const test = testsOnOneCluster(3);

async function crashTest({ cluster, kube, name, Widget, grant }, expect, { env = {}, ...more } = {}) {
  await grant({ name, controllers: [{ for: Widget, owns: [ConfigMap] }] });
  return testCrashPoints(cluster, {
    main: join(import.meta.dirname, 'password-operator.ts'),
    serviceAccount: name,
    env: { OPERATOR: name, ...env },
    async act(namespace) {
      const metadata = { name: 'a', namespace };
      await kube.create(Widget, { apiVersion: Widget.apiVersion, kind: 'Widget', metadata, spec: {} });
      await waitFor('Ready', async () => findCondition(await kube.get(Widget, metadata), 'Ready').status === 'True');
    },
    async check(namespace) {
      const text = async (name) => (await kube.get(ConfigMap, { name, namespace }))?.data.text;
      expect(await text('copy'), 'the copy matches').toBe(await text('password'));
    },
    ...more,
  });
}

describe.concurrent('the crash-point test', () => {
  test('passes a sound controller, having spoilt each write in three ways', async ({ rig, expect }) => {
    const { writes, survived, missed } = await crashTest(rig, expect);

    expect(writes).toEqual(['PATCH configmaps/password', 'PATCH configmaps/copy', 'PUT widgets/a/status Done']);
    expect([survived.length, missed]).toEqual([9, []]);
  });

  test('fails a controller that is right only if nothing crashes, and names the point', async ({ rig, expect }) => {
    await expect(crashTest(rig, expect, { env: { CARELESS: 'true' } })).rejects.toThrow(
      'killed after: PATCH configmaps/password: the copy matches',
    );
  });

  test('fails when it has tested nothing', async ({ rig, expect }) => {
    await expect(crashTest(rig, expect, { act: async () => undefined })).rejects.toThrow('no crash point was tested');
  });
});
