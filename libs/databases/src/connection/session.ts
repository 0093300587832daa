import type { Engine } from '@chandler/apis';
import { describeError } from '@chandler/telemetry';
import type { Credentials } from './credentials.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const STATEMENT_TIMEOUT_MS = 60_000;
const ignore = (): void => undefined;

export interface Session extends Disposable {
  /** Runs one SQL statement, or one redis command without arguments, and returns its rows. */
  run(statement: string): Promise<unknown[][]>;
}

interface Driver {
  connect(credentials: Credentials): Promise<Session>;
  /** Whether the server itself turned the login away. */
  denied(error: { code?: string; message?: string }): boolean;
}

// Drivers load on first use: most operators never log in.
const DRIVERS: Record<Engine, Driver> = {
  postgres: {
    async connect({ host, port, username: user, password, database, ca }) {
      const { default: pg } = await import('pg');
      const timeouts = { connectionTimeoutMillis: CONNECT_TIMEOUT_MS, query_timeout: STATEMENT_TIMEOUT_MS };
      const client = new pg.Client({ host, port, user, password, database, ssl: { ca }, ...timeouts });
      await client.on('error', ignore).connect();
      return {
        run: async (text) => (await client.query({ text, rowMode: 'array' })).rows,
        [Symbol.dispose]: () => void client.end(),
      };
    },
    denied: ({ code }) => code === '28P01',
  },
  mysql: {
    async connect({ host, port, username: user, password, database, ca }) {
      const { createConnection } = await import('mysql2/promise');
      const options = { ssl: { ca, verifyIdentity: true }, connectTimeout: CONNECT_TIMEOUT_MS, rowsAsArray: true };
      const client = await createConnection({ host, port, user, password, database, ...options });
      return {
        async run(sql) {
          const [rows] = await client.query({ sql, timeout: STATEMENT_TIMEOUT_MS });
          return Array.isArray(rows) ? (rows as unknown[][]) : [];
        },
        [Symbol.dispose]: client.on('error', ignore).destroy.bind(client),
      };
    },
    denied: ({ code }) => code === 'ER_ACCESS_DENIED_ERROR' || code === 'ER_ACCOUNT_HAS_BEEN_LOCKED',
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
      return { run: async (command) => [[await client.call(command)]], [Symbol.dispose]: close };
    },
    denied: ({ message }) => message?.startsWith('WRONGPASS') ?? false,
  },
};

class LoginDenied extends Error {}

/** Logs in, after verifying the server's certificate. Its errors hold no password, nor any of the `secrets`. */
export async function openSession(credentials: Credentials, ...secrets: string[]): Promise<Session> {
  const { engine, host, port, username, password } = credentials;
  // A driver's own error may carry the password, so it is not kept as a cause.
  const safely = (error: unknown): string =>
    [password, ...secrets].reduce((text, secret) => text.replaceAll(secret, '[password]'), describeError(error));

  const session = await DRIVERS[engine].connect(credentials).catch((error: unknown) => {
    if (error instanceof Error && DRIVERS[engine].denied(error)) {
      throw new LoginDenied(`${host}:${port} refuses the stored password of ${username}`);
    }
    throw new Error(`cannot try a login at ${host}:${port}: ${safely(error)}`);
  });
  return {
    ...session,
    run: (statement) => session.run(statement).catch((error: unknown) => Promise.reject(new Error(safely(error)))),
  };
}

/** Throws unless the server gave a clear yes or no. */
export async function logsIn(credentials: Credentials): Promise<boolean> {
  try {
    (await openSession(credentials))[Symbol.dispose]();
    return true;
  } catch (error) {
    if (error instanceof LoginDenied) return false;
    throw error;
  }
}
