import { randomBytes } from 'node:crypto';
import { isKubeError, KubeEvent, type KubeClient, type Live } from '@chandler/kube';
import type { Logger } from '@chandler/telemetry';
import { timestamp } from '../status/next-status.ts';

export interface EventReport {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

const MAX_MESSAGE = 1000;
const MAX_REMEMBERED = 4096;
/** Further messages with the same object and reason share one Event. */
const MAX_DISTINCT_MESSAGES = 10;
/** After this many, repeats are counted but written only now and then. */
const PROMPT_REPEATS = 5;
const REPEAT_INTERVAL_MS = 30_000;

interface Series {
  name: string;
  count: number;
  first: string;
  writtenAt: number;
}

/** Writes Events, counting repeats on one object. An Event that cannot be written is logged, and fails nothing. */
export class EventRecorder {
  /** By object and reason, least recently used first; then by message. */
  readonly #series = new Map<string, Map<string, Series>>();
  readonly #kube: KubeClient;
  readonly #component: string;

  constructor(kube: KubeClient, component: string) {
    this.#kube = kube;
    this.#component = component;
  }

  async record(
    object: Live,
    report: EventReport,
    { signal, log }: { signal: AbortSignal; log: Logger },
  ): Promise<void> {
    const series = this.#seriesFor(object, report);
    if (++series.count > PROMPT_REPEATS && Date.now() - series.writtenAt < REPEAT_INTERVAL_MS) return;
    series.writtenAt = Date.now();
    log[report.type === 'Warning' ? 'warn' : 'info']({ reason: report.reason }, report.message);

    const { apiVersion, kind } = object;
    const { name, namespace, uid } = object.metadata;
    const event: KubeEvent = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: series.name, namespace: namespace ?? 'default' },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      ...report,
      message: report.message.slice(0, MAX_MESSAGE).toWellFormed(),
      count: series.count,
      firstTimestamp: series.first,
      lastTimestamp: timestamp(new Date()),
      source: { component: this.#component },
    };
    try {
      await this.#kube.apply(KubeEvent, event, { signal });
    } catch (error) {
      // Events about cluster-scoped objects belong in `default`, where an operator confined by Roles has no rights.
      const expected = namespace === undefined && isKubeError(error, 403);
      log[expected ? 'debug' : 'warn']({ error, reason: report.reason }, 'could not record an Event');
    }
  }

  #seriesFor({ metadata }: Live, { type, reason, message }: EventReport): Series {
    const key = `${metadata.uid}/${type}/${reason}`;
    const byMessage = this.#series.get(key) ?? new Map<string, Series>();
    this.#series.delete(key);
    this.#series.set(key, byMessage);
    if (this.#series.size > MAX_REMEMBERED) this.#series.delete(String(this.#series.keys().next().value));

    const slot = byMessage.has(message) || byMessage.size < MAX_DISTINCT_MESSAGES ? message : '';
    const series = byMessage.get(slot) ?? {
      name: `${metadata.name.slice(0, 200)}.${randomBytes(8).toString('hex')}`,
      count: 0,
      first: timestamp(new Date()),
      writtenAt: 0,
    };
    byMessage.set(slot, series);
    return series;
  }
}
