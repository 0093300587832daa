import type { DatabaseClaim } from '@chandler/apis';
import type { Logger, Meter } from '@chandler/telemetry';
import { amazonAuthorities } from './adapters/aws/authorities.ts';
import { AwsCloud, type CloudOptions } from './adapters/aws/cloud.ts';
import type { Sharing } from './adapters/aws/shared-budget.ts';
import { streamingCopier } from './adapters/copy/copier.ts';
import { sharedProvider } from './adapters/shared/provider.ts';
import { viaServers, withAdmin } from './adapters/shared/via-servers.ts';
import { sql } from './adapters/sql/index.ts';
import { createKvClient } from './adapters/vault/kv-client.ts';
import { RecordStore } from './adapters/vault/record-store.ts';
import { CATALOGUE } from './catalogue.ts';
import type { Config } from './config.ts';
import { PastRequests } from './core/past-requests.ts';
import { QuotaDesk } from './features/quota/quota-desk.ts';
import { serversOf } from './features/shared/servers.ts';
import { KeyedMutex } from './model/keyed-mutex.ts';
import { newToken, type ClaimRef } from './model/names.ts';
import type { Ports } from './model/ports.ts';
import { isShared, type Neighbours } from './model/servers.ts';
import type { Installation } from './model/situation.ts';

export interface ConnectOptions {
  /** Throws unless this process may still write. It is called just before each write to AWS or a database. */
  assertLeading: () => void;
  /** The same for Vault, whose check-and-set makes a late write harmless anyway. */
  beforeVaultWrite?: () => void;
  /** Has a claim reconciled. Only the operator gives it, and so only it reads AWS's events and tidies up there. */
  wake?: (ref: ClaimRef) => void;
  /** The claims in the operator's cache. */
  claims?: () => DatabaseClaim[];
  sharing: Sharing | undefined;
  neighbours: Neighbours;
  installation: () => Promise<Installation>;
  signal: AbortSignal;
  meter: Meter;
  log: Logger;
}

export interface RealPorts extends Ports {
  records: RecordStore;
  cloud: AwsCloud;
  requests: PastRequests;
}

/** Vault, AWS and the databases, as the operator and the workers reach them. */
export function connectPorts(config: Config, options: ConnectOptions): RealPorts {
  const {
    assertLeading,
    beforeVaultWrite: beforeWrite,
    wake = () => undefined,
    claims,
    neighbours,
    installation,
    ...shared
  } = options;
  const { timeoutMs, sweepIntervalMs, awsShare: share } = config;
  const records = new RecordStore(
    createKvClient({ ...config.vault, timeoutMs, beforeWrite }),
    config.installation,
    CATALOGUE,
  );
  const attendsTo = options.wake && config.installation;
  const servers = serversOf(() => ports, installation);
  const outside: CloudOptions['outside'] = (location) =>
    isShared(location) ? sharedProvider(location.region, servers, assertLeading) : undefined;
  const ports: RealPorts = {
    ...{ records, servers, neighbours },
    cloud: new AwsCloud({
      ...shared,
      share,
      timeoutMs,
      sweepIntervalMs,
      attendsTo,
      outside,
      beforeWrite: assertLeading,
    }),
    sql: viaServers(sql, servers),
    copier: streamingCopier((master) => withAdmin(master, servers), options.signal),
    quota: new QuotaDesk(records, wake, claims),
    requests: new PastRequests(timeoutMs),
    mutex: new KeyedMutex(),
    now: Date.now,
    unique: newToken,
    assertLeading,
  };
  return ports;
}

export function installationOf(config: Config, cluster: string): Installation {
  const {
    installation: name,
    holder: holderSetting,
    defaultRegion,
    pollMs,
    requestLifetimeMs,
    databaseCa = '',
  } = config;
  const authoritiesFor: Installation['authoritiesFor'] = (location) => amazonAuthorities(location) + databaseCa;
  return {
    name,
    cluster,
    holderSetting,
    defaultRegion,
    pollMs,
    requestLifetimeMs,
    catalogue: CATALOGUE,
    authoritiesFor,
  };
}
