import { createConnection } from 'mysql2/promise';
import pg from 'pg';

/** A connection that stays open, as an application's does. `ask` resolves with the rows of its last statement. */
export async function connect(secret, { database = secret.database } = {}) {
  const login = { host: secret.host, port: Number(secret.port), user: secret.username, password: secret.password };
  const options = { ...login, database, ssl: { ca: secret['ca.crt'] } };
  if (secret.type === 'mysql') {
    const client = (await createConnection({ ...options, multipleStatements: true, rowsAsArray: true })).on(
      'error',
      () => {},
    );
    return {
      async ask(sql) {
        const [results] = await client.query(`DO 0; ${sql}`);
        return Array.isArray(results.at(-1)) ? results.at(-1) : [];
      },
      [Symbol.dispose]: () => client.destroy(),
    };
  }
  const client = new pg.Client(options).on('error', () => {});
  await client.connect();
  return {
    ask: async (text) => [await client.query({ text, rowMode: 'array' })].flat().at(-1).rows,
    [Symbol.dispose]: () => void client.end(),
  };
}

export async function ask(secret, sql, options) {
  using session = await connect(secret, options);
  return await session.ask(sql);
}

export const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );

/** Those of the statements that the login may run. Each is tried in a session of its own. */
export async function allowed(secret, statements) {
  const done = [];
  for (const statement of statements) if (await succeeds(ask(secret, statement))) done.push(statement);
  return done;
}

export const logsIn = (secret) => succeeds(ask(secret, 'SELECT 1'));
