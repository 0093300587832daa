import { join } from 'node:path';
import { SimplePod } from '@chandler/apis';
import { ConfigMap, findCondition } from '@chandler/kube';
import { startControlPlane, startService, type ControlPlane, type Service } from '@chandler/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';

const deploy = join(import.meta.dirname, '../../../deploy');
const main = join(import.meta.dirname, '../dist/main.js');
const name = 'simplepod-sample';

let cluster: ControlPlane;
let operator: Service;

// A real API server, and the operator with no rights but its generated RBAC.
beforeAll(async () => {
  cluster = await startControlPlane({ crds: [join(deploy, 'crds')] });
  await cluster.namespace('platform-system');
  await cluster.apply([join(deploy, 'rbac/simple-pod-operator.yaml')]);
  operator = await startService(cluster, { main, serviceAccount: 'simple-pod-operator' });
});
afterAll(async () => {
  await operator?.stop();
  await cluster?.[Symbol.asyncDispose]();
});

async function applyExample() {
  const namespace = await cluster.namespace();
  await cluster.kubectl('apply', '--namespace', namespace, '--filename', join(deploy, 'examples/simple-pod.yaml'));
  const ref = { namespace, name };
  const child = { namespace, name: `${name}-simple-pod` };
  const published = async () => (await cluster.kube.get(ConfigMap, child))?.data?.message;
  await expect.poll(published).toBe('Hello');
  return { ref, child, published };
}

test('the example becomes Ready', async () => {
  const { ref, child } = await applyExample();
  const read = async () => (await cluster.kube.get(SimplePod, ref)) ?? {};
  await expect.poll(read).toMatchObject({ status: { observedGeneration: 1, configMap: child.name } });
  expect(findCondition(await read(), 'Ready')).toMatchObject({ status: 'True' });
});

test('the ConfigMap follows the message', async () => {
  const { ref, published } = await applyExample();
  await cluster.kube.patch(SimplePod, ref, { spec: { message: 'Goodbye' } });
  await expect.poll(published).toBe('Goodbye');
});

test('a deleted ConfigMap comes back', async () => {
  const { child, published } = await applyExample();
  await cluster.kube.delete(ConfigMap, child);
  await expect.poll(published).toBe('Hello');
});

test('an empty message is refused', async () => {
  const { ref } = await applyExample();
  await expect(cluster.kube.patch(SimplePod, ref, { spec: { message: '' } })).rejects.toThrow('spec.message');
});

test('the health check passes', async () => {
  expect((await fetch(`${operator.url}/healthz`)).status).toBe(200);
});
