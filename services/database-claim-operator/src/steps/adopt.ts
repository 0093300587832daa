import {
  ADOPTION_TAG,
  adoptionTagFor,
  engineRefusal,
  healthOf,
  recordOfExisting,
  type Location,
  type Refusal,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { knownLogins } from './known-logins.ts';
import { vaultIdFor } from './vault-identity.ts';

const refusal = (message: string): Refusal => ({ reason: 'AdoptionRefused', message });

/** Records an existing database as the claim's. It needs a tag that only someone with rights in AWS can set. */
export async function adopt(location: Location, pass: Pass): Promise<Refusal | undefined> {
  const { situation, services, context } = pass;
  const { id, claim, policy } = situation;
  const { identifier, passwordSecret, resetPassword } = planned(claim.spec.adopt);
  const database = await services.cloud.siteOf(location).provider.find(identifier, context.signal);

  // One answer for "absent" and "not yours", so that a claim cannot probe the account.
  if (database?.tags?.[ADOPTION_TAG] !== adoptionTagFor(id)) {
    const tag = `${ADOPTION_TAG}=${adoptionTagFor(id)}`;
    return refusal(
      `no available database ${identifier} in ${location.region} has the tag ${tag}; ask the platform team to set it`,
    );
  }
  const wrongEngine = engineRefusal(claim, database);
  if (wrongEngine) return wrongEngine;
  if (!healthOf(database).serving || !database.endpoint) {
    return {
      reason: 'Provisioning',
      message: `Waiting to adopt ${identifier}, which is ${database.status}`,
      passes: true,
    };
  }

  const vault = await vaultIdFor(location, pass);
  if (typeof vault !== 'string') return vault;
  const { password } = await knownLogins(database, location, passwordSecret, pass);
  if (!password && !resetPassword) {
    return refusal(
      `no known password logs in to ${identifier} as ${database.username}; name a Secret with its password in spec.adopt.passwordSecret, or set spec.adopt.resetPassword`,
    );
  }

  const existing = recordOfExisting(situation, database, { location, vault, password });
  const storageGB = Math.max(claim.spec.storageGB, database.settings.storageGB ?? 0);
  return services.quota.admit(planned(policy), { ...id, storageGB, growing: false }, async () => {
    await pass.save({ ...existing, incarnation: situation.unique, storageGB });
    pass.learn(location, database);
    context.event({ type: 'Normal', reason: 'Adopted', message: `Adopted ${identifier}` });
    if (!password)
      context.event({ type: 'Warning', reason: 'PasswordReset', message: `${identifier} gets a new password` });
    return undefined;
  });
}
