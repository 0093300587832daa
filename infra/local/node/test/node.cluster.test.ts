import { busyboxImage, nginxImage } from '@chandler/images';
import { reservePort, startProgram } from '@chandler/processes';
import { startVault } from '@chandler/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startNode } from '../src/index.ts';
import { machineState } from './machine.ts';

let node, machineAtFirst;
const kubectl = (line) => node.kubectl(...line.split(' '));

beforeAll(async () => {
  machineAtFirst = await machineState();
  node = await startNode({ images: await Promise.all([busyboxImage(), nginxImage()]) });
  await kubectl('run web --image=nginx:1.27-alpine --port=80 --expose');
  await kubectl('wait pod/web --for=condition=Ready --timeout=90s');
});
afterAll(() => node?.[Symbol.asyncDispose]());

test('a Pod finds a Service by name, and reaches it even when it leads back to itself', async () => {
  const address = await kubectl('get service web -o jsonpath={.spec.clusterIP}');
  await expect.poll(() => kubectl('exec web -- nslookup web.default.svc.cluster.local')).toContain(address);
  await expect.poll(() => kubectl(`exec web -- wget -qO- ${address}`)).toContain('Welcome to nginx');
});

test("a Pod reaches a server on this machine's loopback, and has no route elsewhere", async () => {
  await using vault = await startVault();
  const health = await kubectl(`exec web -- wget -qO- ${node.network.urlInside(vault.url)}/v1/sys/health`);
  expect(health).toContain('"sealed":false');
  expect(await node.run('ip', 'route')).not.toContain('default');
});

test('kubectl port-forward brings a Service to this machine', async () => {
  const port = await reservePort();
  const args = [`--kubeconfig=${node.kubeconfig}`, '--cache-dir=', 'port-forward', 'service/web', `${port}:80`];
  await using forwarding = startProgram('kubectl', args);
  await forwarding.ready(() => forwarding.output().includes('Forwarding'));
  expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toContain('Welcome to nginx');
});

test('the kubelet refuses a caller without a certificate', async () => {
  const port = await kubectl('get node localhost -o jsonpath={.status.daemonEndpoints.kubeletEndpoint.Port}');
  expect(await node.run('curl', '-sk', `https://127.0.0.1:${port}/pods`)).toContain('Unauthorized');
});

test('a claim of the default class gets a volume that outlives its Pods, and goes with the claim', async () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await node.apply([{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec }]);
  async function inPod(name, script) {
    const volumeMounts = [{ name: 'data', mountPath: '/data' }];
    const spec = {
      restartPolicy: 'Never',
      securityContext: { runAsUser: 1000 },
      containers: [{ name, image: 'busybox:stable', command: ['sh', '-c', script], volumeMounts }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    };
    await node.apply([{ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec }]);
    await expect.poll(() => kubectl(`get pod ${name} -o jsonpath={.status.phase}`)).toBe('Succeeded');
    const output = await kubectl(`logs ${name}`);
    await kubectl(`delete pod ${name}`);
    return output;
  }

  await inPod('writer', 'echo kept >/data/note');
  expect(await inPod('reader', 'cat /data/note')).toBe('kept\n');

  await kubectl('delete persistentvolumeclaim data');
  await expect.poll(() => kubectl('get persistentvolumes -o name')).toBe('');
});

test("afterwards, the machine's kernel settings, cgroups, mounts and interfaces are as they were", async () => {
  await node[Symbol.asyncDispose]();
  expect(await machineState()).toEqual(machineAtFirst);
});
