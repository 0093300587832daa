import { DatabaseClaim } from '@chandler/apis';
import { PAUSED_ANNOTATION, type Term } from '@chandler/controller';
import {
  AccessSweeper,
  connectPorts,
  installationOf,
  JobQueue,
  LoginChecks,
  type ClaimRef,
  type Config,
  type Installation,
  type Location,
  type RealPorts,
} from '@chandler/databases';
import { keyOf, Namespace } from '@chandler/kube';
import { sweepAccesses } from './access-sweeps.ts';
import { Departures } from './departures.ts';
import { ClaimMonitor } from './metrics/claim-monitor.ts';
import { fleetMetrics, type FleetMetrics } from './metrics/fleet-metrics.ts';
import { neighboursOf } from './neighbours.ts';

/** Each published login is tried once in this many sweeps. */
export const SWEEPS_PER_LOGIN_CHECK = 5;

/** What claims share while this replica leads. Nothing here needs to survive: Vault and AWS hold the truth. */
export class Services {
  readonly config: Config;
  readonly term: Term;
  readonly ports: RealPorts;
  readonly departures: Departures;
  readonly accesses = new AccessSweeper();
  readonly jobs: JobQueue;
  readonly logins: LoginChecks;
  readonly metrics: FleetMetrics;
  readonly monitor: ClaimMonitor;

  #installation: Installation | undefined;
  readonly #wake: (ref: ClaimRef, how?: { ahead: boolean }) => void;
  /** By claim, then by role. */
  readonly #watches = new Map<string, Map<string, Disposable>>();

  constructor(config: Config, term: Term) {
    const { signal, assertLeading, enqueue, meter, log } = term;
    const wake = ({ namespace, name }: ClaimRef, how?: { ahead: boolean }): void => {
      enqueue(DatabaseClaim, { namespace, name }, how);
    };
    this.config = config;
    this.term = term;
    this.#wake = wake;
    this.jobs = new JobQueue(config, signal, wake);
    const { redis } = this.jobs;
    const sharing = redis && { redis, installation: config.installation, optional: true };
    this.ports = connectPorts(config, {
      assertLeading,
      beforeVaultWrite: assertLeading,
      wake,
      claims: () => term.objects(DatabaseClaim),
      neighbours: neighboursOf(term),
      installation: () => this.installation(),
      sharing,
      signal,
      meter,
      log,
    });
    this.logins = new LoginChecks({
      sql: this.ports.sql,
      intervalMs: config.sweepIntervalMs * SWEEPS_PER_LOGIN_CHECK,
      wake,
      onAccepted: (ref, credentials) => this.monitor.loggedIn(ref, credentials),
      isPaused: (ref) => term.object(DatabaseClaim, ref)?.metadata.annotations?.[PAUSED_ANNOTATION] === 'true',
      signal,
    });
    void sweepAccesses(term, config.sweepIntervalMs, this.accesses, async () => ({
      installation: await this.installation(),
      ports: this.ports,
    }));
    this.departures = new Departures(term, this.ports, config, () => this.installation());
    this.metrics = fleetMetrics(term, this.ports, config.installation, this.departures);
    this.monitor = new ClaimMonitor(term, this.ports, this.logins, config);
  }

  /** It takes a call to the API server, once: this cluster is known by the UID of `kube-system`. */
  async installation(): Promise<Installation> {
    if (this.#installation) return this.#installation;
    const uid = (await this.term.fetch(Namespace, { name: 'kube-system' }))?.metadata.uid;
    if (!uid) throw new Error('the namespace kube-system, which identifies this cluster, does not exist');
    return (this.#installation = installationOf(this.config, uid));
  }

  /** From now on, a change to the database at this location reconciles the claim. Without one, that ends. */
  follow(ref: ClaimRef, role: string, location: Location | undefined): void {
    const watches = this.#watches.get(keyOf(ref)) ?? new Map<string, Disposable>();
    this.#watches.set(keyOf(ref), watches);
    const previous = watches.get(role);
    // Otherwise the first of a tenant's many new claims would not be Ready until the last had been begun.
    const wake = ({ finished }: { finished: boolean }): void => {
      this.#wake(ref, { ahead: finished });
    };
    if (location) watches.set(role, this.ports.cloud.siteOf(location).inventory.watch(location.identifier, wake));
    else watches.delete(role);
    previous?.[Symbol.dispose]();
  }

  forget(ref: ClaimRef): void {
    for (const watch of this.#watches.get(keyOf(ref))?.values() ?? []) watch[Symbol.dispose]();
    this.#watches.delete(keyOf(ref));
    this.ports.requests.forget(ref);
    this.logins.forget(ref);
    this.monitor.forget(ref);
  }
}
