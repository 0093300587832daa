import { sql, type Credentials } from '@chandler/databases';
import type { Secret } from '@chandler/kube';
import { Redis } from 'ioredis';

export function entriesOf({ data = {} }: Secret): Record<string, string> {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
}

export function credentialsIn(entries: Record<string, string>): Credentials {
  const { type, host = '', port, username = '', password = '', database, 'ca.crt': ca = '' } = entries;
  return {
    engine: type === 'redis' || type === 'mysql' ? type : 'postgres',
    host,
    port: Number(port),
    username,
    password,
    database,
    ca,
  };
}

export const addressOf = ({ host, port, database = '' }: Credentials): string => `${host}:${port}/${database}`;

/** `row` has only letters, digits and hyphens. */
export async function writeRow(credentials: Credentials, row: string): Promise<void> {
  if (credentials.engine === 'redis') {
    await withRedis(credentials, (client) => client.sadd('kept', row));
    return;
  }
  const statements = ['CREATE TABLE IF NOT EXISTS kept (v text)', `INSERT INTO kept VALUES ('${row}')`];
  // Our MySQL sessions take one statement at a time.
  for (const text of credentials.engine === 'mysql' ? statements : [statements.join('; ')])
    await sql.query(credentials, text);
}

/** Undefined if they cannot be read. */
export function readRows(credentials: Credentials): Promise<string[] | undefined> {
  const rows =
    credentials.engine === 'redis'
      ? withRedis(credentials, (client) => client.smembers('kept'))
      : sql.query(credentials, 'SELECT v FROM kept').then((found) => found.flat().map(String));
  return rows.catch(() => undefined);
}

async function withRedis<T>({ host, port, password, ca }: Credentials, ask: (client: Redis) => Promise<T>): Promise<T> {
  const client = new Redis({ host, port, password, tls: { ca }, retryStrategy: () => null, commandTimeout: 10_000 });
  try {
    return await Promise.race([new Promise<never>((_, reject) => client.on('error', reject)), ask(client)]);
  } finally {
    client.disconnect();
  }
}
