import { createSecureContext, type SecureContext } from 'node:tls';
import type { Engine } from '@chandler/apis';
import { describeError } from '@chandler/telemetry';
import type { Credentials, LoginResult } from '../../model/sql-port.ts';
import { roleNamesOf, type RoleNames } from '../../model/tenancy.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const STATEMENT_TIMEOUT_MS = 60_000;
const ignore = (): void => undefined;

export interface Session extends Disposable {
  /** The names of the logins of the database that it was opened for. */
  roles: RoleNames;
  /** Runs one SQL statement, or one redis command with `values` as its arguments, and returns its rows. */
  run<Row extends unknown[] = unknown[]>(statement: string, values?: unknown[]): Promise<Row[]>;
}

export interface SessionOptions {
  /** Other passwords that no error may hold. */
  secrets?: readonly string[];
  /** PostgreSQL settings, which override those of the database and the role from the start. */
  settings?: Record<string, string>;
  /** Lets MySQL take several statements at once. */
  batches?: boolean;
  /** Lets a statement take any time. */
  patient?: boolean;
}

/** Holds no password. `code` is the server's own, and is absent if the server gave no answer. */
export class SqlError extends Error {
  readonly code: string | undefined;

  constructor(message: string, code: string | undefined) {
    super(message);
    this.code = code;
  }
}

interface DriverError {
  code?: string;
  message?: string;
  /** Set by pg, and by mysql2, on what the server sent. */
  severity?: string;
  sqlState?: string;
}

interface Connection {
  run(statement: string, values?: unknown[]): Promise<unknown[][]>;
  close(): void;
}

interface Driver {
  connect(credentials: Credentials, options: SessionOptions): Promise<Connection>;
  codeOf(error: DriverError): string | undefined;
  refusals: readonly string[];
  noDatabase?: string;
}

/** Databases share a few bundles of authorities, but each PostgresCluster has its own. */
const MAX_CONTEXTS = 64;
const contexts = new Map<Credentials['ca'], SecureContext>();

/** Parsing the authorities anew would be a good part of what each connection costs. */
function trusting(ca: Credentials['ca']): SecureContext {
  const context = contexts.get(ca) ?? createSecureContext({ ca });
  if (!contexts.has(ca) && contexts.size >= MAX_CONTEXTS) contexts.clear();
  contexts.set(ca, context);
  return context;
}

// Drivers load on first use: most operators never log in.
const DRIVERS: Record<Engine, Driver> = {
  postgres: {
    async connect({ host, port, username: user, password, database = 'postgres', ca }, { settings = {}, patient }) {
      const { default: pg } = await import('pg');
      const timeouts = {
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        query_timeout: patient ? 0 : STATEMENT_TIMEOUT_MS,
      };
      const options = Object.entries(settings)
        .map(([name, value]) => `-c ${name}=${value.replaceAll(' ', '\\ ')}`)
        .join(' ');
      const ssl = { secureContext: trusting(ca) };
      const client = new pg.Client({ host, port, user, password, database, ssl, options, ...timeouts });
      await client.on('error', ignore).connect();
      return {
        // Several statements give several results.
        run: async (text, values) => [await client.query({ text, values, rowMode: 'array' })].flat().at(-1)?.rows ?? [],
        close: () => void client.end(),
      };
    },
    codeOf({ code, severity, message }) {
      // pg_hba.conf turns clients away with the same code, and no password would mend that.
      if (code === '28000' && message?.includes('not permitted to log in')) return 'NOLOGIN';
      return severity && code;
    },
    refusals: ['28P01', 'NOLOGIN', '42501'],
    noDatabase: '3D000',
  },
  mysql: {
    async connect({ host, port, username: user, password, database, ca }, { batches = false, patient }) {
      const { createConnection } = await import('mysql2/promise');
      const options = { ssl: { ca, verifyIdentity: true }, connectTimeout: CONNECT_TIMEOUT_MS, rowsAsArray: true };
      const login = { host, port, user, password, database };
      const client = await createConnection({ ...login, ...options, multipleStatements: batches });
      client.on('error', ignore);
      return {
        async run(sql, values) {
          const [rows] = await client.query({ sql, values, timeout: patient ? 0 : STATEMENT_TIMEOUT_MS });
          return Array.isArray(rows) ? (rows as unknown[][]) : [];
        },
        close() {
          // The server logs a connection that ends without a goodbye, but that goodbye may wait behind a statement.
          client.end().catch(ignore);
          setTimeout(client.destroy.bind(client), 1000).unref();
        },
      };
    },
    codeOf: ({ code, sqlState }) => (sqlState === undefined ? undefined : code),
    refusals: [
      'ER_ACCESS_DENIED_ERROR',
      'ER_ACCOUNT_HAS_BEEN_LOCKED',
      'ER_DBACCESS_DENIED_ERROR',
      'ER_MUST_CHANGE_PASSWORD_LOGIN',
      // For a user that does not exist, the server picks a plugin at random.
      'ER_PLUGIN_IS_NOT_LOADED',
    ],
    noDatabase: 'ER_BAD_DB_ERROR',
  },
  redis: {
    async connect({ host, port, password, ca }) {
      const { Redis } = await import('ioredis');
      const timeouts = { connectTimeout: CONNECT_TIMEOUT_MS, commandTimeout: CONNECT_TIMEOUT_MS };
      // No handshake of its own, so that the reply to AUTH is what we see.
      const quiet = { protocol: 2, enableReadyCheck: false, disableClientInfo: true } as const;
      const client = new Redis({ host, port, tls: { ca }, retryStrategy: () => null, ...timeouts, ...quiet });
      const close = (): void => {
        client.disconnect();
      };
      try {
        await Promise.race([new Promise<never>((_, reject) => client.on('error', reject)), client.auth(password)]);
      } catch (error) {
        close();
        throw error;
      }
      return { run: async (command, values = []) => [[await client.call(command, ...values.map(String))]], close };
    },
    codeOf: ({ message }) => (message?.startsWith('WRONGPASS') ? 'WRONGPASS' : undefined),
    refusals: ['WRONGPASS'],
  },
};

/** Logs in, after verifying the server's certificate. It and its session throw only `SqlError`. */
export async function openSession(credentials: Credentials, options: SessionOptions = {}): Promise<Session> {
  const { engine, host, port, username, password } = credentials;
  const driver = DRIVERS[engine];
  const secrets = [password, ...(options.secrets ?? [])].filter(Boolean);
  // A driver's own error may carry the password, so it is not kept as a cause.
  const rethrow = (context: string) => (error: unknown) => {
    const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, '[password]'), describeError(error));
    throw new SqlError(context + text, error instanceof Error ? driver.codeOf(error) : undefined);
  };

  const connection = await driver
    .connect(credentials, options)
    .catch(rethrow(`cannot log in to ${host}:${port} as ${username}: `));
  return {
    roles: roleNamesOf(credentials),
    run: async <Row>(statement: string, values?: unknown[]) =>
      (await connection.run(statement, values).catch(rethrow(''))) as Row[],
    [Symbol.dispose]() {
      connection.close();
    },
  };
}

export async function tryLogin(credentials: Credentials): Promise<LoginResult> {
  try {
    (await openSession(credentials))[Symbol.dispose]();
    return { kind: 'accepted' };
  } catch (error) {
    const { refusals, noDatabase } = DRIVERS[credentials.engine];
    const message = describeError(error);
    if (!(error instanceof SqlError) || error.code === undefined) return { kind: 'unreachable', message };
    if (refusals.includes(error.code)) return { kind: 'refused', message };
    return { kind: error.code === noDatabase ? 'no-database' : 'unreachable', message };
  }
}
