import { isKubeError, Lease, type KubeClient, type Live, type ObjectRef } from '@chandler/kube';
import { describeError, type Logger, type Meter } from '@chandler/telemetry';
import { pause } from '../backoff.ts';
import { Store } from '../cache/store.ts';
import { keepCurrent } from '../cache/watch-loop.ts';
import { now, Tenure } from './tenure.ts';

export interface ElectionOptions {
  /** A client of its own, so that renewals never wait behind other traffic. */
  kube: KubeClient;
  lease: Required<ObjectRef>;
  identity: string;
  durationMs: number;
  /** Aborts when the process should stand down for good. */
  stopping: AbortSignal;
  log: Logger;
  meter: Meter;
  /** Does the leader's work. It must resolve, with no work left running, once the tenure ends or `stopping` aborts. */
  lead: (tenure: Tenure) => Promise<void>;
}

/**
 * Leads whenever it can, until `stopping` aborts, then releases the Lease. A leader stops writing two thirds of the
 * duration after sending its last good renewal; a standby waits the whole duration from seeing it. Each measures on its
 * own clock, so clocks need not agree.
 */
export async function campaign(options: ElectionOptions): Promise<void> {
  const { kube, lease: ref, identity, durationMs, stopping, log, meter, lead } = options;
  const validMs = (durationMs * 2) / 3;
  const retryMs = (durationMs * 2) / 15;
  const promptly = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(Math.ceil(validMs / 2)) });
  const leading = meter.createGauge('leader_election_master_status', { description: '1 while this replica leads' });
  const slowPath = meter.createCounter('leader_election_slowpath_total', {
    description: 'Renewals that had to reread',
  });
  const labels = { name: ref.name };
  leading.record(0, labels);
  slowPath.add(0, labels);

  const store = new Store<Lease>();
  let freeAt = 0;
  let waiting = new AbortController();
  store.subscribe(({ current }) => {
    // A Lease that was deleted leaves `freeAt` as it is: its holder may not know yet.
    if (current) {
      const { holderIdentity, leaseDurationSeconds = 0 } = current.spec ?? {};
      freeAt = holderIdentity && holderIdentity !== identity ? performance.now() + leaseDurationSeconds * 1000 : 0;
    }
    waiting.abort();
  });
  stopping.addEventListener('abort', () => {
    waiting.abort();
  });

  async function reread(): Promise<Live<Lease> | undefined> {
    const [held, lease] = [store.get(ref), await kube.get(Lease, ref, promptly())];
    if (lease) store.record(lease);
    else if (held) store.forget(held);
    return lease;
  }

  /** Fails with 409 unless `over` is still the stored Lease. */
  async function write(over: Lease | undefined, holderIdentity: string): Promise<void> {
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const takeover = holderIdentity !== '' && over?.spec?.holderIdentity !== holderIdentity;
    const leaseTransitions = (over?.spec?.leaseTransitions ?? -1) + 1;
    const spec = {
      ...over?.spec,
      ...(takeover && { acquireTime: renewTime, leaseTransitions }),
      holderIdentity,
      renewTime,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
    };
    const lease: Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: over?.metadata ?? ref, spec };
    store.record(await (over ? kube.replace(Lease, lease, promptly()) : kube.create(Lease, lease, promptly())));
  }

  /** Writes a Lease that we should be holding. False if it turns out that we are not. */
  async function writeOwn(holderIdentity: string): Promise<boolean> {
    const held = store.get(ref);
    if (held?.spec?.holderIdentity !== identity) return false;
    try {
      await write(held, holderIdentity);
    } catch (error) {
      if (!isKubeError(error, 409)) throw error;
      slowPath.add(1, labels);
      const stored = await reread();
      if (stored?.spec?.holderIdentity !== identity) return false;
      await write(stored, holderIdentity);
    }
    return true;
  }

  async function acquire(): Promise<Tenure | undefined> {
    const since = now();
    if (freeAt > since.monotonic) {
      waiting = new AbortController();
      await pause(freeAt - since.monotonic, waiting.signal);
      return undefined;
    }
    const held = store.get(ref);
    try {
      await write(held, identity);
      return new Tenure(validMs, since);
    } catch (error) {
      if (isKubeError(error, 409)) await reread().catch(() => undefined);
      // Another replica was quicker.
      if (store.get(ref) !== held) return undefined;
      log.warn({ error, lease: ref }, 'could not take the lease');
      await pause(retryMs, stopping);
      return undefined;
    }
  }

  async function keepRenewing(tenure: Tenure): Promise<void> {
    for (;;) {
      await pause(retryMs, tenure.signal);
      if (!tenure.holds()) return;
      const since = now();
      try {
        if (await writeOwn(identity)) tenure.renew(since);
        else tenure.end('the lease was taken or deleted');
      } catch (error) {
        log.warn({ error }, 'could not renew the lease');
      }
    }
  }

  async function serve(tenure: Tenure): Promise<void> {
    // The reply came too late to be of use.
    if (!tenure.holds()) return;
    log.info({ identity }, 'leading');
    leading.record(1, labels);
    tenure.signal.addEventListener('abort', () => {
      leading.record(0, labels);
      log.info({ why: describeError(tenure.signal.reason) }, 'standing down');
    });
    const renewing = keepRenewing(tenure);
    try {
      await lead(tenure);
    } finally {
      tenure.end('shutting down');
      await renewing;
    }
  }

  const filter = { namespace: ref.namespace, fieldSelector: `metadata.name=${ref.name}` };
  await keepCurrent({ kube, kind: Lease, store, filter, signal: stopping, log });
  try {
    while (!stopping.aborted) {
      const tenure = await acquire();
      if (tenure) await serve(tenure);
    }
  } finally {
    await writeOwn('').catch((error: unknown) => {
      log.warn({ error }, 'could not release the lease');
    });
  }
}
