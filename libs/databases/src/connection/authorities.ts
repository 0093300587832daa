import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import sslProfiles from 'aws-ssl-profiles';
import type { Location } from '../identity/names.ts';

const bundles = new Map<string, string>();

/**
 * The authorities, as PEM, that sign a database's certificate. For RDS only the region's own: the whole bundle would
 * add 160 kB to every Secret. A region that the bundle does not name gets all of it.
 */
export function authoritiesFor({ engine, region }: Pick<Location, 'engine' | 'region'>): string {
  const [all, subject] =
    engine === 'redis' ? [rootCertificates, 'CN=Amazon Root CA'] : [sslProfiles.ca, `CN=Amazon RDS ${region} `];
  let bundle = bundles.get(subject);
  if (!bundle) {
    const own = all.filter((pem) => new X509Certificate(pem).subject.includes(subject));
    bundle = (own.length > 0 ? own : all).map((pem) => `${pem.trim()}\n`).join('');
    bundles.set(subject, bundle);
  }
  return bundle;
}
