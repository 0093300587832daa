import type { Engine } from '@chandler/apis';

export interface Credentials {
  engine: Engine;
  host: string;
  port: number;
  username: string;
  password: string;
  database?: string;
  /** The authorities to trust, as PEM. */
  ca: string;
}

/** `type` is the Service Binding specification's name for the engine. */
const DIALECTS: Record<Engine, { type: string; scheme: string; requireTls: string }> = {
  postgres: { type: 'postgresql', scheme: 'postgresql', requireTls: '?sslmode=require' },
  mysql: { type: 'mysql', scheme: 'mysql', requireTls: '?ssl-mode=REQUIRED' },
  redis: { type: 'redis', scheme: 'rediss', requireTls: '' },
};

/** The keys and values of a claim's Secret. */
export function secretEntries(credentials: Credentials): Record<string, string> & { type: string } {
  const { engine, host, port, username, password, database = '', ca } = credentials;
  const { type, scheme, requireTls } = DIALECTS[engine];
  const login = `${encodeURIComponent(username)}:${encodeURIComponent(password)}`;
  const path = engine === 'redis' ? '' : `/${encodeURIComponent(database)}`;
  return {
    type,
    host,
    port: String(port),
    username,
    password,
    ...(engine !== 'redis' && { database }),
    uri: `${scheme}://${login}@${host}:${port}${path}${requireTls}`,
    'ca.crt': ca,
  };
}
