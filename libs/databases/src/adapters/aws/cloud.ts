import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { Logger, Meter } from '@chandler/telemetry';
import { accountOfArn, type Account, type Location } from '../../model/names.ts';
import type { Database } from '../../model/database.ts';
import { planned } from '../../model/errors.ts';
import type { Cloud } from '../../model/ports.ts';
import type { Provider } from '../../model/provider.ts';
import type { MetricReader } from '../../model/vital-signs.ts';
import { auroraProvider } from './aurora/provider.ts';
import { AwsMetrics } from './aws-metrics.ts';
import { Budget } from './budget.ts';
import { cloudWatchReader } from './cloudwatch/client.ts';
import { elastiCacheProvider } from './elasticache/provider.ts';
import { Gateway } from './gateway.ts';
import { Inventory } from './inventory.ts';
import { rdsProvider } from './rds/provider.ts';
import { expected } from './replies.ts';
import { Rounds } from './rounds.ts';
import { sharedBudget, type Sharing } from './shared-budget.ts';

/** By the backend's name. Backends of one service share its budget. */
const PROVIDERS: Record<string, { service: string; connect: (gateway: Gateway) => Provider }> = {
  'rds-instance': { service: 'rds', connect: rdsProvider },
  aurora: { service: 'rds', connect: auroraProvider },
  elasticache: { service: 'elasticache', connect: elastiCacheProvider },
};

/** A listing that is so long overdue says nothing about the present. */
const STALE_AFTER_MS = 300_000;

/** A location as a claim's status gives it. */
type Place = Account & { backend?: string; identifier: string };

export interface CloudOptions {
  /** Our part of each account's call rate, above 0 and up to 1. */
  share: number;
  timeoutMs: number;
  sweepIntervalMs: number;
  /** Called just before each write is sent. If it throws, nothing is sent. */
  beforeWrite: () => void;
  /** Ends the sweeps. */
  signal: AbortSignal;
  sharing?: Sharing;
  /** The installation whose events this process reads, and whose parameter groups it tidies. */
  attendsTo?: string | undefined;
  /** The provider of a place that is not in AWS, if this is one. */
  outside?: (location: Omit<Location, 'identifier'>) => Provider | undefined;
  meter: Meter;
  log: Logger;
}

/** One AWS service in one account and region. */
export interface Site {
  provider: Provider;
  inventory: Inventory;
  bulletin?: Rounds;
}

/** Every account that claims use. Each has its own budget, clients and sweeps, so none waits for another. */
export class AwsCloud implements Cloud {
  readonly #options: CloudOptions;
  readonly #sites = new Map<string, Site>();
  readonly #budgets = new Map<string, Budget>();
  readonly #metricReaders = new Map<string, MetricReader>();
  readonly #metrics: AwsMetrics;
  #ownAccount: string | undefined;

  constructor(options: CloudOptions) {
    this.#options = options;
    this.#metrics = new AwsMetrics(options);
  }

  siteOf(location: Omit<Location, 'identifier'>): Site {
    const key = siteKeyOf(location);
    const known = this.#sites.get(key);
    if (known) return known;

    const outside = this.#options.outside?.(location);
    const site = outside ? { provider: outside, inventory: this.#inventoryOf(outside) } : this.#awsSite(location);
    this.#sites.set(key, site);
    return site;
  }

  #awsSite(location: Omit<Location, 'identifier'>): Site {
    const { service, connect } = planned(PROVIDERS[location.backend]);
    const provider = connect(this.#gateway(service, location));
    const { attendsTo: installation } = this.#options;
    const inventory = this.#inventoryOf(provider, this.#budgetOf(service, location).own);
    const site = { provider, inventory, bulletin: new Rounds(provider, inventory) };
    const readQuota = this.#metrics.follow(service, location, site);
    if (installation) void site.bulletin.make({ ...this.#options, installation, readQuota });
    return site;
  }

  #inventoryOf(provider: Provider, budget?: Budget): Inventory {
    const { sweepIntervalMs: intervalMs, signal } = this.#options;
    return new Inventory({ list: provider.list.bind(provider), byName: provider.byName, budget, intervalMs, signal });
  }

  /** What the sweeps have seen, whoever it belongs to. Two roles in one account see a database twice. */
  knownDatabases(): Database[] {
    return [...this.#sites.values()].flatMap(({ inventory }) => inventory.known);
  }

  /** As the sweeps last saw it, without asking AWS. */
  lastListed(place: Place): Database | undefined {
    return this.#sites.get(siteKeyOf(place))?.inventory.knownAs(place.identifier);
  }

  /** The same, unless the sweeps have been failing. */
  recentlyListed(place: Place): Database | undefined {
    const ageMs = this.#sites.get(siteKeyOf(place))?.inventory.ageMs ?? Infinity;
    return ageMs < this.#options.sweepIntervalMs + STALE_AFTER_MS ? this.lastListed(place) : undefined;
  }

  /** CloudWatch has a budget of its own, so it takes nothing from claims. */
  metricReaderFor(account: Account): MetricReader {
    const key = siteKeyOf(account);
    const reader = this.#metricReaders.get(key) ?? cloudWatchReader(this.#gateway('cloudwatch', account));
    this.#metricReaders.set(key, reader);
    return reader;
  }

  /** Notes which account the operator's own credentials reach, from an ARN that they returned. */
  noteArn({ roleArn }: Account, arn: string): void {
    if (!roleArn) this.#ownAccount ??= accountOfArn(arn);
  }

  /** The id of the account that calls to this location reach. */
  async accountIdOf(account: Account, signal: AbortSignal): Promise<string | undefined> {
    if (account.roleArn) return accountOfArn(account.roleArn);
    if (this.#ownAccount) return this.#ownAccount;
    const gateway = this.#gateway('sts', account);
    const client = new STSClient(gateway.clientConfig);
    const command = new GetCallerIdentityCommand();
    const reply = await gateway.call('GetCallerIdentity', (how) => client.send(command, how), { signal });
    return (this.#ownAccount = expected(reply.Account, 'GetCallerIdentity'));
  }

  #budgetOf(service: string, { region, roleArn }: Account): { key: string; own: Budget } {
    const key = [service, region, roleArn && accountOfArn(roleArn)].join();
    const own = this.#budgets.get(key) ?? new Budget(this.#options.share);
    this.#budgets.set(key, own);
    return { key, own };
  }

  #gateway(service: string, { region, roleArn }: Account): Gateway {
    const { key, own } = this.#budgetOf(service, { region, roleArn });
    const { sharing } = this.#options;
    const budget = sharing ? sharedBudget(own, key, sharing) : own;
    const account = { region, roleArn };
    return new Gateway({ ...this.#options, account, budget, onCall: this.#metrics.callCounter(service, account) });
  }
}

function siteKeyOf({ backend, region, roleArn }: Omit<Place, 'identifier'>): string {
  return [backend, region, roleArn].join();
}

/** The region that the AWS SDK's own settings name, if any. */
export function defaultRegion(): Promise<string | undefined> {
  return new STSClient().config.region().catch(() => undefined);
}
