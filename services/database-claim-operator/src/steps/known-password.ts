import { logsIn, passwordHistory, sqlDatabaseOf, type Database, type Location } from '@chandler/databases';
import { Secret } from '@chandler/kube';
import { planned, type Pass } from '../pass.ts';

/** Failed logins can lock an account, so only the latest few earlier passwords are tried. */
const EARLIER_TRIED = 5;

/**
 * The password in a Secret or the record that logs in at the endpoint that AWS reports, if any.
 * It throws when the database cannot be reached: that says nothing about a password.
 */
export async function knownPassword(
  database: Database,
  location: Location,
  secretName: string | undefined,
  { context, services, situation }: Pass,
): Promise<string | undefined> {
  const { id, record, claim } = situation;
  const secret = secretName ? await context.fetch(Secret, { namespace: id.namespace, name: secretName }) : undefined;
  const given = Buffer.from(secret?.data?.password ?? '', 'base64').toString();
  const history = passwordHistory(record).reverse();
  const sameIncarnation = history.filter(({ incarnation }) => incarnation === database.ownership.incarnation);
  const stored = [...sameIncarnation, ...history].slice(0, EARLIER_TRIED).map(({ password }) => password);

  const login = {
    ...planned(database.endpoint),
    engine: location.engine,
    username: database.username,
    database: sqlDatabaseOf(claim, database),
    ca: services.authoritiesFor(location),
  };
  // No engine allows white space at a password's ends, but a Secret made from a file often has some.
  for (const password of new Set([given.trim(), ...stored])) {
    context.signal.throwIfAborted();
    if (password && (await logsIn({ ...login, password }))) return password;
  }
  return undefined;
}
