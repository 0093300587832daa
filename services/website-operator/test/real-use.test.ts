import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Website } from '@chandler/apis';
import { Deployment, Ingress, Pod, PodDisruptionBudget } from '@chandler/kube';
import { waitFor } from '@chandler/processes';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  cluster,
  conditionOf,
  EVERY_FIELD,
  get,
  observed,
  reconciledSite,
  rollOut,
  startReplica,
  useCluster,
} from './sites.ts';

useCluster();

async function edit(ref, spec) {
  await cluster.kube.patch(Website, ref, { spec });
  await observed(ref);
}

const podOf = ({ namespace }, image = 'nginx:1') =>
  waitFor('a Pod', async () =>
    (await cluster.kube.list(Pod, { namespace })).find(({ spec }) => spec.containers[0].image === image),
  );

async function setStatus(pod, status) {
  await cluster.kube.replaceStatus(Pod, { ...pod, metadata: { ...pod.metadata, resourceVersion: undefined }, status });
}

const waiting = (reason: string, message: string) => ({
  containerStatuses: [
    { name: 'web', image: '', imageID: '', ready: false, restartCount: 0, state: { waiting: { reason, message } } },
  ],
});

describe.concurrent('a Website', () => {
  beforeAll(async () => {
    const operator = await startReplica();
    return () => operator.stop();
  });

  test('has Pods with no token, which take traffic once the port is open and are replaced gently', async ({
    expect,
  }) => {
    const ref = await reconciledSite();
    expect((await get(Deployment, ref)).spec.strategy.rollingUpdate).toEqual({ maxSurge: '25%', maxUnavailable: 0 });
    const { spec } = await podOf(ref);
    expect(spec.volumes).toBeUndefined();
    expect(spec.containers).toMatchObject([
      { readinessProbe: { tcpSocket: { port: 'http' } }, lifecycle: { preStop: { sleep: { seconds: 5 } } } },
    ]);
  });

  test('keeps each optional field as given, acts on it, and undoes that when it is removed', async ({ expect }) => {
    const ref = await reconciledSite();
    const before = (await get(Deployment, ref)).spec;
    const { env, envFrom, imagePullSecrets, host, healthPath } = EVERY_FIELD;

    await edit(ref, EVERY_FIELD);

    expect((await get(Website, ref)).spec).toEqual({ image: 'nginx:1', replicas: 1, port: 80, ...EVERY_FIELD });
    const container = {
      env: env.map((variable) => (variable.value === '' ? { name: variable.name } : variable)),
      envFrom,
      resources: { requests: { cpu: '500m', memory: '64Mi' }, limits: { cpu: '1' } },
      readinessProbe: { httpGet: { path: healthPath, port: 'http' } },
    };
    expect((await get(Deployment, ref)).spec.template.spec).toMatchObject({
      imagePullSecrets,
      containers: [container],
    });
    const backend = { service: { name: 'shop', port: { name: 'http' } } };
    const rules = [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
    expect((await get(Ingress, ref)).spec).toEqual({
      ingressClassName: 'public',
      tls: [{ hosts: [host], secretName: 'wildcard' }],
      rules,
    });

    await edit(ref, { ...Object.fromEntries(Object.keys(EVERY_FIELD).map((name) => [name, null])), host });
    expect((await get(Deployment, ref)).spec).toEqual(before);
    expect((await get(Ingress, ref)).spec).toEqual({ tls: [{ hosts: [host], secretName: 'shop-tls' }], rules });

    await edit(ref, { host: null });
    await expect.poll(() => get(Ingress, ref)).toBeUndefined();
  });

  test('follows kubectl scale, with a disruption budget only above one replica', async ({ expect }) => {
    const ref = await reconciledSite();
    const kubectl = (...args: string[]) => cluster.kubectl(`--namespace=${ref.namespace}`, ...args);
    const scale = async () => JSON.parse(await kubectl('get', 'website/shop', '--subresource=scale', '-ojson'));
    expect(await get(PodDisruptionBudget, ref)).toBeUndefined();

    await kubectl('scale', 'website/shop', '--replicas=3');
    await rollOut(ref);

    const { spec, status } = await scale();
    expect([spec.replicas, status.replicas]).toEqual([3, 3]);
    expect(await cluster.kube.list(Pod, { ...ref, labelSelector: status.selector })).toHaveLength(3);
    await expect
      .poll(async () => (await get(PodDisruptionBudget, ref)).status)
      .toMatchObject({ expectedPods: 3, disruptionsAllowed: 1 });
    await expect(kubectl('scale', 'website/shop', '--replicas=0')).rejects.toThrow('spec.replicas');

    await kubectl('scale', 'website/shop', '--replicas=1');
    await expect.poll(() => get(PodDisruptionBudget, ref)).toBeUndefined();
  });

  test('is scaled by a real autoscaler, and not scaled back', async ({ expect }) => {
    const ref = await reconciledSite();
    await cluster.kubectl('autoscale', 'website/shop', '--min=2', '--max=4', `--namespace=${ref.namespace}`);
    await waitFor('the autoscaler', async () => (await get(Deployment, ref)).spec.replicas === 2);
    await rollOut(ref);
    expect(await get(Website, ref)).toMatchObject({ metadata: { generation: 2 }, status: { availableReplicas: 2 } });
  });

  test.for([
    ['ImagePullBackOff', 'manifest unknown', waiting('ErrImagePull', 'manifest unknown')],
    [
      'CreateContainerConfigError',
      'secret "db" not found',
      waiting('CreateContainerConfigError', 'secret "db" not found'),
    ],
    ['CrashLoopBackOff', 'keeps exiting', waiting('CrashLoopBackOff', 'back-off 10s')],
  ])('is Stalled with %s until its Pod recovers', async ([reason, text, status], { expect }) => {
    const ref = await reconciledSite();
    await setStatus(await podOf(ref), status);
    await expect
      .poll(() => conditionOf(ref, 'Stalled'))
      .toMatchObject({ reason, message: expect.stringContaining(text) });
    expect(await conditionOf(ref, 'Available')).toMatchObject({ status: 'False', reason: 'Progressing' });

    await rollOut(ref);
    expect(await conditionOf(ref, 'Stalled')).toBeUndefined();
  });

  test('is not Stalled by a Pod of an earlier spec', async ({ expect }) => {
    const ref = await reconciledSite();
    const broken = await podOf(ref);
    await setStatus(broken, waiting('ImagePullBackOff', 'manifest unknown'));
    await waitFor('the stall', () => conditionOf(ref, 'Stalled'));

    await edit(ref, { image: 'nginx:2' });

    expect(await conditionOf(ref, 'Stalled')).toBeUndefined();
    expect(await get(Pod, broken.metadata)).toBeDefined();
  });

  test('is Stalled by a quota once the progress deadline has passed', async ({ expect }) => {
    const ref = await reconciledSite();
    await rollOut(ref);
    const kubectl = (...args: string[]) => cluster.kubectl(`--namespace=${ref.namespace}`, ...args);
    await kubectl('create', 'quota', 'one', '--hard=pods=1');
    await waitFor('the quota to count', async () => /pods: 1\/1/.test(await kubectl('get', 'quota')));
    await edit(ref, { replicas: 2 });
    await waitFor('the refusal', async () => /exceeded quota/.test((await conditionOf(ref, 'Ready')).message));
    expect(await conditionOf(ref, 'Stalled')).toBeUndefined();

    await cluster.kube.patch(Deployment, ref, { spec: { progressDeadlineSeconds: 2 } });

    await expect
      .poll(() => conditionOf(ref, 'Stalled'))
      .toMatchObject({ reason: 'FailedCreate', message: expect.stringContaining('exceeded quota') });
  });
});

describe('traces', () => {
  async function startReceiver({ answers }: { answers: boolean }) {
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push({ path: request.url, type: request.headers['content-type'], body: await buffer(request) });
      if (answers) response.end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` };
    return { requests, env, [Symbol.dispose]: () => server.close().closeAllConnections() };
  }
  const attributesOf = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));

  test('have a span for each reconcile, with its calls beneath and its ids in the log', async () => {
    using receiver = await startReceiver({ answers: true });
    const env = { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', OTEL_SERVICE_NAME: 'sites', CHANDLER_LOG_LEVEL: 'debug' };
    await using operator = await startReplica({ ...receiver.env, ...env });
    const { namespace } = await reconciledSite({ env: [{ name: 'PASSWORD', value: 'hunter2' }] });
    await operator.stop();

    const batches = receiver.requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
    expect(attributesOf(batches[0].resource)['service.name']).toBe('sites');
    const all = batches.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));
    const roots = all.filter(({ parentSpanId }) => !parentSpanId);
    expect(new Set(roots.map(({ name }) => name))).toEqual(new Set(['reconcile Website']));
    const first = roots.find((span) => attributesOf(span)['k8s.namespace.name'] === namespace);
    expect(attributesOf(first)).toMatchObject({ 'k8s.object.name': 'shop', 'chandler.outcome': 'progressing' });
    expect(all.filter(({ parentSpanId }) => parentSpanId === first.spanId).map(({ name }) => name)).toEqual([
      'Kubernetes apply Deployment',
      'Kubernetes apply Service',
      'Kubernetes replaceStatus Website',
    ]);
    expect(operator.output()).toContain(`"trace_id":"${first.traceId}","span_id":"${first.spanId}"`);
    expect(JSON.stringify(all)).not.toContain('hunter2');
  });

  test('go out as protobuf by default, and a silent receiver cannot hold up the exit', async () => {
    using receiver = await startReceiver({ answers: false });
    await using operator = await startReplica({ ...receiver.env, OTEL_EXPORTER_OTLP_TIMEOUT: '3600000' });
    await reconciledSite();

    await operator.stop();

    expect(await operator.exited).toBe(0);
    expect(operator.output()).toContain('the receiver did not answer in time');
    expect(receiver.requests[0]).toMatchObject({ path: '/v1/traces', type: 'application/x-protobuf' });
    expect(receiver.requests[0].body.includes('website-operator')).toBe(true);
  });
});
