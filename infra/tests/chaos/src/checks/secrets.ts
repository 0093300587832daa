import type { EndDatabase, EndSecret, Observed } from '../record.ts';

/** The applications' Secrets are judged by the rows that they read. */
export function mismatchedSecrets({ end }: { end: Observed }): string[] {
  return end.secrets.flatMap((secret) => {
    if (end.applications.some(({ namespace }) => secret.claim.startsWith(`${namespace}/`))) return [];
    const fault = faultOf(
      secret,
      end.databases.find(({ claim }) => claim === secret.claim),
    );
    return fault ? `the Secret of ${secret.claim} ${fault}` : [];
  });
}

function faultOf({ entries, loggedIn }: EndSecret, database: EndDatabase | undefined): string | false {
  const { host, port, username, password = '', uri } = entries;
  if (!database) return 'has no database';
  if ([host, port].join(':') !== database.endpoint) return 'names another endpoint';
  if (!uri?.includes(`//${String(username)}:${password}@${database.endpoint}`)) return 'disagrees with its own uri';
  // Rotation makes logins of which only the engine knows.
  if (loggedIn !== undefined) return !loggedIn && 'does not log in';
  return (username !== database.username || !database.passwords.includes(password)) && 'holds another login than AWS';
}
