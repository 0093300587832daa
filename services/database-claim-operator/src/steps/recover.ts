import {
  engineRefusal,
  mayRecover,
  notHolderMessage,
  otherAppLogin,
  recordOfExisting,
  type Location,
  type Refusal,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { secretNameOf } from '../secret.ts';
import { knownLogins } from './known-logins.ts';
import { vaultNotRestored } from './vault-identity.ts';

/** Rebuilds the record of a database tagged as the claim's. Only if no known password logs in does it get a new one. */
export async function recover(location: Location, pass: Pass): Promise<Refusal | undefined> {
  const { situation, services, context } = pass;
  const database = planned(situation.seen?.database);

  // A record is lost only if this is the very Vault that had it.
  const ids = await services.records.ids();
  const vault = database.ownership.vault ?? ids[0];
  if (!vault || !ids.includes(vault)) return vaultNotRestored(database, pass);
  if (!mayRecover(situation)) {
    const message = `Only the holder may rebuild the Vault record. ${notHolderMessage(situation, database.ownership.holder)}`;
    return { reason: 'NotHolder', message, passes: true };
  }
  const wrongEngine = engineRefusal(situation.claim, database);
  if (wrongEngine) return wrongEngine;

  const { password, appLogin } = await knownLogins(database, location, secretNameOf(situation.claim), pass);
  // The application keeps its login. The other may have been in its grace period, so that runs again.
  const previous = { username: otherAppLogin(appLogin?.username) };
  const rotation = appLogin && { current: appLogin, previous, rotatedAt: situation.now };
  await pass.save({ ...recordOfExisting(situation, database, { location, vault, password }), rotation });
  const { identifier } = database;
  context.event(
    password
      ? {
          type: 'Warning',
          reason: 'RecordRebuilt',
          message: `Rebuilt the Vault record of ${identifier} from a password that logs in`,
        }
      : {
          type: 'Warning',
          reason: 'PasswordReset',
          message: `No stored master password logs in to ${identifier}, so it gets a new one`,
        },
  );
  return undefined;
}
