import { keyOf } from '@chandler/kube';
import { sql, type ClaimRecord, type Credentials } from '@chandler/databases';
import type { EndApplication, EndSecret, ForbiddenLogin } from '../record.ts';
import type { Application } from './application.ts';
import { SHARED_SERVER } from './homes.ts';
import { addressOf, credentialsIn, readRows } from './rows.ts';

const namespaceOf = ({ claim }: EndSecret): string => claim.replace(/\/.*/, '');

/** What an application has now, and what each of its Secrets reads. */
export async function inspect(application: Application, all: EndSecret[]): Promise<EndApplication> {
  const { head, log, namespace, endedLogins } = application;
  const secrets = all.filter((secret) => namespaceOf(secret) === namespace);
  const ways = secrets.flatMap(({ claim, entries }) => {
    const [name, login] = [claim.replace(/.*\//, ''), credentialsIn(entries)];
    const reader = { ...login, host: String(entries['reader-host']), port: Number(entries['reader-port']) };
    return [{ name, login }, ...(entries['reader-host'] ? [{ name: `${name} (reader)`, login: reader }] : [])];
  });
  const reads = ways.map(async ({ name, login }) => ({ name, address: addressOf(login), rows: await readRows(login) }));
  return {
    ...log,
    claims: Object.keys(head.claims),
    accesses: Object.keys(head.accesses),
    reads: await Promise.all(reads),
    endedLogins: await Promise.all([...endedLogins].map(([why, login]) => attempt(`${why} in ${namespace}`, login))),
  };
}

async function attempt(what: string, login: Credentials): Promise<ForbiddenLogin> {
  return { what, answer: (await sql.tryLogin(login)).kind };
}

/** Tries each Secret's login on every database of the same engine that another namespace has. */
export async function tryOthersDatabases(secrets: EndSecret[]): Promise<ForbiddenLogin[]> {
  const logins = secrets.map((secret) => ({ secret, login: credentialsIn(secret.entries) }));
  const databases = [...new Map(logins.map((each) => [addressOf(each.login), each])).values()];
  const attempts: ForbiddenLogin[] = [];
  for (const { secret, login } of logins) {
    const { username, password, engine } = login;
    const others = databases.filter(
      (it) => namespaceOf(it.secret) !== namespaceOf(secret) && it.login.engine === engine,
    );
    const tried = others.map((it) =>
      attempt(`the login of ${secret.claim} on ${it.secret.claim}`, { ...it.login, username, password }),
    );
    attempts.push(...(await Promise.all(tried)));
  }
  return attempts;
}

/** The tenants' databases on the shared server, as the server itself lists them. */
export async function hostedDatabases(secrets: EndSecret[]): Promise<string[]> {
  const server = secrets.find(({ claim }) => claim === keyOf(SHARED_SERVER));
  if (!server) return [];
  const query = "SELECT datname FROM pg_database WHERE datname ~ '^ch[0-9a-f]+$'";
  return (await sql.query(credentialsIn(server.entries), query)).flat().map(String);
}

/** The rows in the claim's databases that do not serve, read with nothing but the logins that Vault has. */
export async function rowsSetAside(record: ClaimRecord | undefined, ca: string): Promise<string[]> {
  const others = Object.entries(record?.resources ?? {}).filter(
    ([role, it]) => role !== record?.serving && !it.follows,
  );
  const rows = others.map(async ([, { location, life, master, features, databaseName: database }]) => {
    const { application } = features.logins as { application?: { login: typeof master } };
    const { username, password } = application?.login ?? master;
    const { host = '', port = 0 } = life.served?.endpoint ?? {};
    return (await readRows({ engine: location.engine, host, port, username, password, database, ca })) ?? [];
  });
  return (await Promise.all(rows)).flat();
}
