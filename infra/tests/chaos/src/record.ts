import type { DatabaseAccess, DatabaseClaim, DatabaseClass, DatabaseSnapshot, Website } from '@chandler/apis';
import type { Deployment, PodDisruptionBudget, Service } from '@chandler/kube';
import type { Call } from '@chandler/local-cloud';

/** All that the checks know of a run. Times are milliseconds since the epoch; claims are named `namespace/name`. */
export interface RunRecord {
  lives: Life[];
  writes: Write[];
  /** The writes that AWS carried out, in order. */
  awsWrites: Pick<Call, 'action' | 'params' | 'at'>[];
  end: EndState;
  /** What each process that ended by itself said last. */
  crashes: string[];
  /** Every password and token that passed on the wire. */
  confidential: string[];
  published: Record<'log' | 'event' | 'status' | 'span' | 'metric' | 'job', string[]>;
}

/** What the tenant asked of one claim object, from its creation on. */
export interface Life {
  claim: string;
  identifier: string;
  /** Just before the request that created it, and just after. */
  createdAt: number;
  appliedAt?: number;
  /** When the tenant saw it Ready, if it waited for that. */
  readyAt?: number;
  /** How long its database is to run on once it is released. */
  delayMs: number;
  protected: boolean;
  deleted: boolean;
  /** Just before the request that first left it both deleted and unprotected. */
  releasedAt?: number;
  retain?: boolean;
  skipSnapshot?: boolean;
}

export type Server = 'kubernetes' | 'vault' | 'aws';

/** A write by one of the services, as the witness in its process and the proxy on its way saw it. */
export interface Write {
  /** Such as `website-operator/2`. A restarted replica has a new number. */
  by: string;
  to: Server;
  method: string;
  path: string;
  body: string;
  /** When the event loop entered the callback that sent it. Whatever check it passed came later. */
  beganAt: number;
  sentAt: number;
  /** When the proxy passed it on, if it did. */
  deliveredAt?: number;
  /** When the server answered that it was done, if it did. */
  acceptedAt?: number;
}

/** What is looked at again and again until the run has settled. */
export interface Observed {
  classes: DatabaseClass[];
  claims: DatabaseClaim[];
  accesses: DatabaseAccess[];
  snapshots: DatabaseSnapshot[];
  websites: Website[];
  deployments: Deployment[];
  services: Service[];
  budgets: PodDisruptionBudget[];
  secrets: EndSecret[];
  databases: EndDatabase[];
  /** The names of AWS's manual snapshots that are available. */
  awsSnapshots: string[];
  applications: EndApplication[];
}

export interface EndState extends Observed {
  /** By namespace, the rows in an application's databases that do not serve. */
  rowsSetAside: Record<string, string[]>;
  /** The names of the tenants' databases on the shared server. */
  hosted: string[];
  /** Each login, tried on the databases of other namespaces. */
  loginsElsewhere: ForbiddenLogin[];
  /** Vault's, by claim. */
  records: Record<string, EndRecord | undefined>;
}

export interface ApplicationLog {
  namespace: string;
  /** The rows that a database said were saved, in order. An address is `host:port/database`. */
  rows: { value: string; address: string }[];
  /** The steps of its story that were played to their end. */
  done: string[];
  /** What it waited for in vain. */
  stuck?: string;
  /** Whether its Secret is to lead to a rollback's copy. */
  rolledBack: boolean;
}

export interface EndApplication extends ApplicationLog {
  /** The names that are in Git. It uses the first claim. */
  claims: string[];
  accesses: string[];
  /** What each Secret in its namespace reads, if it can. */
  reads: { name: string; address: string; rows: string[] | undefined }[];
  endedLogins: ForbiddenLogin[];
}

export interface ForbiddenLogin {
  what: string;
  answer: 'accepted' | 'refused' | 'no-database' | 'unreachable';
}

export interface EndRecord {
  /** The phase of its present database. */
  state: string;
  /** The master's, now and in earlier databases. */
  password: string;
  earlier: string[];
}

export interface EndSecret {
  claim: string;
  entries: Record<string, string>;
  /** Tried only where a real engine runs. */
  loggedIn?: boolean;
}

export interface EndDatabase {
  /** As its tags say. */
  claim: string;
  identifier: string;
  /** `host:port`. */
  endpoint: string;
  username: string;
  passwords: readonly string[];
  aurora?: boolean;
  tags: Record<string, string>;
  /** The identifiers of its read replicas, or of a cluster's readers. */
  replicas: string[];
  /** Those of its parameter group, once they are in effect. */
  parameters: Record<string, string>;
  /** These two are RDS's. */
  storageGB?: number;
  protected?: boolean;
}
