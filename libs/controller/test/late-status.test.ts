import { Service } from '@chandler/kube';
import { describe } from 'vitest';
import { testsOnOneCluster } from './rig.ts';
import { ready } from './widget.ts';

const test = testsOnOneCluster(4);
const failing = { state: 'retrying', reason: 'Retrying', message: 'no answer from outside' };
const isStatusWrite = ({ method, path }) => method !== 'GET' && path.includes('/status');

/** Loses the reply to the next status write, and hides that write from the watch until it is disposed of. */
function hideNextWrite(proxy) {
  const hidden = new DisposableStack();
  const before = () => hidden.use(proxy.stall(({ path }) => path.includes('watch=true')));
  proxy.inject({ match: isStatusWrite, before, drop: 'reply', times: 1 });
  return hidden;
}

const finished = (logs, state) => logs.filter((line) => line.state === state).length;

describe.concurrent('an outdated status is corrected', () => {
  test('when its reply was lost, and the next reconcile had nothing to write', async ({ rig, expect }) => {
    const hold = Promise.withResolvers();
    let runs = 0;
    const { proxy, logs, watching } = await rig.start({
      async reconcile() {
        if (++runs === 1) return { ...ready, recheckMs: 1 };
        await hold.promise;
        return runs === 2 ? failing : ready;
      },
    });
    await watching('widgets');
    await rig.create('a');
    await rig.observed('a');
    const hidden = hideNextWrite(proxy);
    hold.resolve();
    await expect.poll(() => finished(logs, 'ready')).toBe(2);
    expect(await rig.condition('a', 'Reconciling')).toMatchObject({ status: 'True' });

    hidden.dispose();

    await expect.poll(() => rig.condition('a', 'Reconciling')).toBeUndefined();
  });

  test('when an earlier leader sent it, and it lands after the takeover', async ({ rig, expect }) => {
    const old = await rig.start();
    await rig.create('a');
    const widget = await rig.observed('a');
    await old.stop();
    const { logs } = await rig.start();
    await expect.poll(() => finished(logs, 'ready')).toBe(1);

    const conditions = widget.status.conditions.map((each) => ({ ...each, status: 'False' }));
    await rig.kube.replaceStatus(rig.Widget, { ...widget, status: { ...widget.status, conditions } });

    await expect.poll(() => rig.condition('a', 'Ready')).toMatchObject({ status: 'True' });
  });

  test('in a kind that the library did not define', async ({ rig, expect }) => {
    const metadata = { ...rig.ref('a'), labels: { [rig.name]: '' } };
    const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
    await rig.kube.create(Service, { apiVersion: 'v1', kind: 'Service', metadata, spec });
    const at = (hostname) => ({ loadBalancer: { ingress: [{ hostname }] } });
    await rig.kube.patchStatus(Service, metadata, { status: at('right.example.com') });
    const reconcile = async () => ({ ...ready, status: at('right.example.com') });
    const { logs } = await rig.start({ for: Service, labelSelector: rig.name, writesStatus: true, reconcile });
    await expect.poll(() => finished(logs, 'ready')).toBe(1);

    await rig.kube.patchStatus(Service, metadata, { status: at('outdated.example.com') });

    await expect.poll(async () => (await rig.kube.get(Service, metadata)).status).toEqual(at('right.example.com'));
  });
});

test('a status write that the watch brings before its reply starts no reconcile', async ({ rig, expect }) => {
  const seen = [];
  const { proxy } = await rig.start({ reconcile: async ({ metadata }) => (seen.push(metadata.name), ready) });
  proxy.inject({ match: isStatusWrite, after: () => rig.sentinel(), times: 1 });
  await rig.create('a');
  await expect.poll(() => proxy.exchanges.filter((each) => isStatusWrite(each) && each.status === 200).length).toBe(2);

  await rig.sentinel();
  await rig.sentinel();

  expect(seen.filter((name) => name === 'a')).toEqual(['a']);
});
