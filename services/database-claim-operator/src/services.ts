import { DatabaseClaim } from '@chandler/apis';
import type { Context, Term } from '@chandler/controller';
import {
  authoritiesFor,
  Cloud,
  createKvClient,
  RecordStore,
  type Config,
  type Location,
  type Site,
} from '@chandler/databases';
import { keyOf, Namespace, type ObjectRef } from '@chandler/kube';

import { fleetMetrics, type FleetMetrics } from './fleet-metrics.ts';
import { JobQueue } from './jobs/job-queue.ts';
import { PastRequests } from './past-requests.ts';
import { QuotaDesk } from './quota-desk.ts';
import { Turns } from './turns.ts';

/** What claims share while this replica leads. Nothing here needs to survive: Vault and AWS hold the truth. */
export class Services {
  readonly config: Config;
  readonly cloud: Cloud;
  readonly records: RecordStore;
  readonly quota: QuotaDesk;
  readonly metrics: FleetMetrics;
  readonly past: PastRequests;
  readonly turns = new Turns();
  readonly jobs: JobQueue;
  readonly assertLeading: () => void;

  #cluster: string | undefined;

  readonly #wake: (ref: ObjectRef) => void;
  readonly #watches = new Map<string, Disposable>();

  constructor(config: Config, term: Term) {
    const { signal, assertLeading: beforeWrite, enqueue, meter, log } = term;
    const { timeoutMs, sweepIntervalMs, awsShare: share } = config;
    this.config = config;
    this.#wake = (ref) => {
      enqueue(DatabaseClaim, ref);
    };
    this.assertLeading = beforeWrite;
    this.jobs = new JobQueue(config, signal);
    const { redis } = this.jobs;
    const sharing = redis && { redis, installation: config.installation, optional: true };
    this.cloud = new Cloud({ share, sharing, timeoutMs, sweepIntervalMs, beforeWrite, signal, meter, log });
    this.records = new RecordStore(createKvClient({ ...config.vault, timeoutMs, beforeWrite }), config.installation);
    this.metrics = fleetMetrics(term, { records: this.records, cloud: this.cloud, installation: config.installation });
    this.past = new PastRequests(timeoutMs);
    this.quota = new QuotaDesk(this.records, this.#wake);
  }

  /** The UID of `kube-system`, by which this cluster is known. */
  async clusterId({ fetch }: Pick<Context<never, never, typeof Namespace>, 'fetch'>): Promise<string> {
    this.#cluster ??= (await fetch(Namespace, { name: 'kube-system' }))?.metadata.uid;
    if (!this.#cluster) throw new Error('the namespace kube-system, which identifies this cluster, does not exist');
    return this.#cluster;
  }

  /** The site of a claim's database. From now on, a change to that database reconciles the claim. */
  follow({ namespace, name }: ObjectRef, location: Location): Site {
    const site = this.cloud.siteOf(location);
    const ref = { namespace, name };
    const previous = this.#watches.get(keyOf(ref));
    this.#watches.set(keyOf(ref), site.inventory.watch(location.identifier, this.#wake.bind(undefined, ref)));
    previous?.[Symbol.dispose]();
    return site;
  }

  forget(ref: ObjectRef): void {
    this.#watches.get(keyOf(ref))?.[Symbol.dispose]();
    this.#watches.delete(keyOf(ref));
    this.past.forget(ref);
  }

  authoritiesFor(location: Location): string {
    return this.config.databaseCa ?? authoritiesFor(location);
  }
}
