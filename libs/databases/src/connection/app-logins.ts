import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import type { Credentials } from './credentials.ts';
import { openSession, type Session } from './session.ts';

/** The two logins between which a SQL database's Secret alternates. */
export const APP_LOGINS = ['chandler_a', 'chandler_b'] as const;
/** In PostgreSQL both logins act as this role, so whatever one makes, the other owns too. */
const OWNER = 'chandler_owner';
/**
 * A session takes a lock in the database before it checks that its work is still wanted. If its worker then freezes,
 * nobody else can move on until the server has ended that session, after this long, so it cannot act late.
 */
const IDLE_SECONDS = 10;

export interface Login {
  username: string;
  password: string;
}

export function otherAppLogin(username: string | undefined): string {
  return username === APP_LOGINS[0] ? APP_LOGINS[1] : APP_LOGINS[0];
}

interface Dialect {
  prepare(session: Session): Promise<void>;
  enable(session: Session, login: Login, database: string | undefined): Promise<void>;
  disable(session: Session, usernames: string[]): Promise<void>;
}

/** Hands what the master owns to the owner role, and lets that role use what the master makes until the next time. */
const HAND_OVER = `DO $$
  DECLARE space name;
  BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = '${OWNER}') THEN CREATE ROLE ${OWNER} NOLOGIN; END IF;
    GRANT ${OWNER} TO CURRENT_USER;
    EXECUTE format('ALTER DATABASE %I OWNER TO ${OWNER}', current_database());
    FOR space IN SELECT nspname FROM pg_namespace WHERE pg_get_userbyid(nspowner) = current_user LOOP
      EXECUTE format('GRANT ALL ON SCHEMA %I TO ${OWNER}', space);
    END LOOP;
    REASSIGN OWNED BY CURRENT_USER TO ${OWNER};
    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO ${OWNER};
    ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO ${OWNER};
    ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO ${OWNER};
  END $$`;

const DIALECTS: Record<'postgres' | 'mysql', Dialect> = {
  postgres: {
    // One transaction. The lock timeout makes a busy table fail the job, rather than queue the application behind it.
    prepare: async (session) => {
      await session.run('BEGIN');
      await session.run(`SET LOCAL idle_in_transaction_session_timeout = '${IDLE_SECONDS}s'`);
      await session.run("SET LOCAL lock_timeout = '2s'");
      await session.run(`SELECT pg_advisory_xact_lock(hashtext('${OWNER}'))`);
    },
    async enable(session, { username, password }) {
      await session.run(HAND_OVER);
      const exists = await session.run(`SELECT 1 FROM pg_roles WHERE rolname = '${username}'`);
      if (exists.length === 0) await session.run(`CREATE ROLE ${username} IN ROLE ${OWNER}`);
      await session.run(`ALTER ROLE ${username} SET role = ${OWNER}`);
      await session.run(`ALTER ROLE ${username} LOGIN PASSWORD '${scramVerifier(password)}'`);
      await session.run('COMMIT');
    },
    async disable(session, usernames) {
      const rows = await session.run(`SELECT rolname FROM pg_roles WHERE rolname LIKE 'chandler%'`);
      const existing = rows.map(([name]) => name);
      if (existing.includes(OWNER)) await session.run(HAND_OVER);
      for (const username of usernames.filter((name) => existing.includes(name))) {
        await session.run(`ALTER ROLE ${username} NOLOGIN PASSWORD NULL`);
      }
      await session.run('COMMIT');
    },
  },
  mysql: {
    async prepare(session) {
      await session.run(`SET SESSION wait_timeout = ${IDLE_SECONDS}, lock_wait_timeout = 2`);
      const [[locked] = []] = await session.run(`SELECT GET_LOCK('${OWNER}', 2)`);
      if (!locked) throw new Error('another session is changing the logins');
    },
    async enable(session, { username, password }, database) {
      if (!database) throw new Error('rotation needs a database to grant, and this instance names none');
      const { escape, escapeId } = (await import('mysql2')).default;
      await session.run(`CREATE USER IF NOT EXISTS ${username} REQUIRE SSL ACCOUNT LOCK`);
      // In a grant, _ and % are wildcards.
      await session.run(`GRANT ALL ON ${escapeId(database.replace(/[_%]/g, '\\$&'), true)}.* TO ${username}`);
      await session.run(`ALTER USER ${username} IDENTIFIED BY ${escape(password)} ACCOUNT UNLOCK`);
    },
    // A locked account, unlike a dropped one, keeps the views and triggers that it defined working.
    async disable(session, usernames) {
      for (const username of usernames) await session.run(`ALTER USER IF EXISTS ${username} ACCOUNT LOCK`);
    },
  },
};

/** Called once connected. It throws if the work is no longer wanted. */
type Fence = () => Promise<void> | void;

/** Makes one of the application logins work with this password. Safe to repeat. */
export function enableAppLogin(master: Credentials, login: Login, fence: Fence): Promise<void> {
  if (!APP_LOGINS.some((name) => name === login.username)) throw new Error('the record names an unknown login');
  return asMaster(master, [login.password], fence, (dialect, session) =>
    dialect.enable(session, login, master.database),
  );
}

/** Refuses new connections of every application login but `kept`. Open ones go on. Safe to repeat. */
export function disableAppLogins(master: Credentials, kept: string | undefined, fence: Fence): Promise<void> {
  const usernames = APP_LOGINS.filter((name) => name !== kept);
  return asMaster(master, [], fence, (dialect, session) => dialect.disable(session, usernames));
}

async function asMaster(
  master: Credentials,
  secrets: string[],
  fence: Fence,
  work: (dialect: Dialect, session: Session) => Promise<void>,
): Promise<void> {
  using session = await openSession(master, ...secrets);
  // Redis has tokens, not logins.
  if (master.engine === 'redis') return;
  const dialect = DIALECTS[master.engine];
  await dialect.prepare(session);
  await fence();
  await work(dialect, session);
}

/** What PostgreSQL stores. Sending it instead of the password keeps that out of the server's statement log. */
function scramVerifier(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, 4096, 32, 'sha256');
  const key = (name: string): Buffer => createHmac('sha256', salted).update(name).digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$4096:${salt.toString('base64')}$${stored}:${key('Server Key').toString('base64')}`;
}
