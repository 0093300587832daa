import type { Engine } from '@chandler/apis';
import { describeError } from '@chandler/telemetry';
import type { Credentials } from './credentials.ts';

const TIMEOUT_MS = 10_000;
const ignore = (): void => undefined;

interface Driver {
  connect(credentials: Credentials): Promise<void>;
  /** Whether the server itself said that the password is wrong. */
  denied(error: { code?: string; message?: string }): boolean;
}

// Drivers load on first use: only recovery and adoption log in.
const DRIVERS: Record<Engine, Driver> = {
  postgres: {
    async connect({ host, port, username: user, password, database, ca }) {
      const { default: pg } = await import('pg');
      const ssl = { ca };
      const client = new pg.Client({ host, port, user, password, database, ssl, connectionTimeoutMillis: TIMEOUT_MS });
      await client.on('error', ignore).connect();
      void client.end();
    },
    denied: ({ code }) => code === '28P01',
  },
  mysql: {
    async connect({ host, port, username: user, password, ca }) {
      const { createConnection } = await import('mysql2/promise');
      const ssl = { ca, verifyIdentity: true };
      (await createConnection({ host, port, user, password, ssl, connectTimeout: TIMEOUT_MS })).destroy();
    },
    denied: ({ code }) => code === 'ER_ACCESS_DENIED_ERROR',
  },
  redis: {
    async connect({ host, port, password, ca }) {
      const { Redis } = await import('ioredis');
      const timeouts = { connectTimeout: TIMEOUT_MS, commandTimeout: TIMEOUT_MS };
      // No handshake of its own, so that the reply to AUTH is what we see.
      const quiet = { protocol: 2, enableReadyCheck: false, disableClientInfo: true } as const;
      const client = new Redis({ host, port, tls: { ca }, retryStrategy: () => null, ...timeouts, ...quiet });
      const failed = new Promise<never>((_, reject) => client.on('error', reject));
      try {
        await Promise.race([failed, client.auth(password)]);
      } finally {
        client.disconnect();
      }
    },
    denied: ({ message }) => message?.startsWith('WRONGPASS') ?? false,
  },
};

/** Tries a password, after verifying the server's certificate. Throws unless the server gave a clear yes or no. */
export async function logsIn(credentials: Credentials): Promise<boolean> {
  const { engine, host, port, password } = credentials;
  try {
    await DRIVERS[engine].connect(credentials);
    return true;
  } catch (error) {
    if (error instanceof Error && DRIVERS[engine].denied(error)) return false;
    // eslint-disable-next-line preserve-caught-error -- a driver's error may hold the password
    throw new Error(
      `cannot try a login at ${host}:${port}: ${describeError(error).replaceAll(password, '[password]')}`,
    );
  }
}
