import {
  APP_LOGINS,
  logsIn,
  passwordHistory,
  sqlDatabaseOf,
  type Database,
  type Location,
  type Login,
} from '@chandler/databases';
import { Secret } from '@chandler/kube';
import { planned, type Pass } from '../pass.ts';

/** Failed logins can lock an account, so only the latest few earlier passwords are tried. */
const EARLIER_TRIED = 5;

/**
 * The master password in a Secret or the record that logs in at the endpoint that AWS reports, if any; and the Secret's
 * application login, if it holds one that does. It throws when the database cannot be reached: that says nothing
 * about a password.
 */
export async function knownLogins(
  database: Database,
  location: Location,
  secretName: string | undefined,
  { context, services, situation }: Pass,
): Promise<{ password: string | undefined; appLogin: Login | undefined }> {
  const { id, record, claim } = situation;
  const secret = secretName ? await context.fetch(Secret, { namespace: id.namespace, name: secretName }) : undefined;
  // No engine allows white space at a password's ends, but a Secret made from a file often has some.
  const given = (key: string): string =>
    Buffer.from(secret?.data?.[key] ?? '', 'base64')
      .toString()
      .trim();
  const history = passwordHistory(record).reverse();
  const sameIncarnation = history.filter(({ incarnation }) => incarnation === database.ownership.incarnation);
  const stored = [...sameIncarnation, ...history].slice(0, EARLIER_TRIED).map(({ password }) => password);

  const server = { ...planned(database.endpoint), engine: location.engine, ca: services.authoritiesFor(location) };
  const works = async (login: Login): Promise<boolean> => {
    context.signal.throwIfAborted();
    return login.password !== '' && logsIn({ ...server, ...login, database: sqlDatabaseOf(claim, database) });
  };

  const held = { username: given('username'), password: given('password') };
  const rotated = location.engine !== 'redis' && APP_LOGINS.some((name) => name === held.username);
  const appLogin = rotated && (await works(held)) ? held : undefined;
  for (const password of new Set(rotated ? stored : [held.password, ...stored])) {
    if (await works({ username: database.username, password })) return { password, appLogin };
  }
  return { password: undefined, appLogin };
}
