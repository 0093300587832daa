import { secretNameOf, type DatabaseClaim, type DatabaseClass } from '@chandler/apis';
import { keyOf } from '@chandler/kube';
import { CATALOGUE } from '../../catalogue.ts';
import type { RunOptions } from '../../core/interpreter.ts';
import { REQUEST_LIFETIME_MS } from '../../core/late-deletes.ts';
import { PastRequests } from '../../core/past-requests.ts';
import { QuotaDesk } from '../../features/quota/quota-desk.ts';
import { serversOf } from '../../features/shared/servers.ts';
import { KeyedMutex } from '../../model/keyed-mutex.ts';
import type { Cluster, Ports } from '../../model/ports.ts';
import type { Installation } from '../../model/situation.ts';
import type { Credentials } from '../../model/sql-port.ts';
import type { Notice } from '../../model/verdict.ts';
import { RecordStore } from '../vault/record-store.ts';
import { MemoryCloud } from './cloud.ts';
import { MemoryCopier } from './copier.ts';
import { MemoryKv } from './kv.ts';
import { MemorySql, type Contents } from './sql.ts';

export interface WorldOptions extends Pick<Ports, 'now' | 'unique'> {
  installation: Pick<Installation, 'name' | 'cluster' | 'defaultRegion' | 'pollMs'>;
  /** How long an unanswered create may still land. */
  timeoutMs: number;
  /** Another world whose Vault and AWS this one shares, as a second cluster or a restarted operator does. */
  beside?: Pick<MemoryWorld, 'kv' | 'cloud'>;
}

const NEVER = new AbortController().signal;

/** Vault, AWS, the databases and a cluster's Secrets, all in memory. `chandler plan` and the fast tests run on it. */
export class MemoryWorld {
  readonly kv: MemoryKv;
  readonly cloud: MemoryCloud;
  readonly ports: Ports & { records: RecordStore };
  readonly installation: Installation;
  /** By `namespace/name`. */
  readonly secrets = new Map<string, Partial<Credentials>>();
  /** The claims that others can see, likewise. */
  readonly claims = new Map<string, DatabaseClaim>();

  constructor({ installation, now, unique, timeoutMs, beside }: WorldOptions) {
    const { kv = new MemoryKv(), cloud = new MemoryCloud(CATALOGUE, now) } = beside ?? {};
    const records = new RecordStore(kv, installation.name, CATALOGUE);
    this.kv = kv;
    this.cloud = cloud;
    this.installation = {
      ...installation,
      holderSetting: undefined,
      requestLifetimeMs: REQUEST_LIFETIME_MS,
      catalogue: CATALOGUE,
      authoritiesFor: () => 'known',
    };
    const contentsAt = (host: string): Contents | undefined => cloud.hosts.get(host)?.contents;
    this.ports = {
      ...{ records, cloud, now, unique, mutex: new KeyedMutex(), assertLeading: () => undefined },
      sql: new MemorySql(contentsAt),
      copier: new MemoryCopier(contentsAt),
      servers: serversOf(
        () => this.ports,
        () => Promise.resolve(this.installation),
      ),
      neighbours: { claim: (ref) => Promise.resolve(this.claims.get(keyOf(ref))) },
      quota: new QuotaDesk(records, () => undefined),
      requests: new PastRequests(timeoutMs, now),
    };
  }

  /** What the interpreter needs for one look at a claim. */
  runOf(claim: DatabaseClaim, databaseClass: DatabaseClass | undefined, event: (notice: Notice) => void): RunOptions {
    const { installation, ports, secrets } = this;
    const keyFor = (name: string): string => keyOf({ namespace: claim.metadata.namespace, name });
    const loginIn = (name: string): { username: string; password: string } | undefined => {
      const secret = secrets.get(keyFor(name));
      return secret && { username: secret.username ?? '', password: secret.password ?? '' };
    };
    const cluster: Cluster = {
      readSecret: (name) => Promise.resolve(loginIn(name)),
      writeSecret(name, credentials) {
        secrets.set(keyFor(name), credentials);
        return Promise.resolve('written');
      },
      removeSecret: (name) => Promise.resolve(void secrets.delete(keyFor(name))),
      event,
      follow: () => undefined,
    };
    const objects = {
      claim,
      databaseClass,
      snapshotRequests: [],
      successors: [],
      held: loginIn(secretNameOf(claim)),
      loginSuspect: false,
    };
    return { installation, ports, objects, cluster, signal: NEVER };
  }
}
