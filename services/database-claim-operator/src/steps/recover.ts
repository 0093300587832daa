import {
  engineRefusal,
  mayRecover,
  notHolderMessage,
  recordOfExisting,
  type Location,
  type Refusal,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { secretNameOf } from '../secret.ts';
import { knownPassword } from './known-password.ts';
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

  const password = await knownPassword(database, location, secretNameOf(situation.claim), pass);
  await pass.save(recordOfExisting(situation, database, { location, vault, password }));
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
          message: `No stored password logs in to ${identifier}, so it gets a new one`,
        },
  );
  return undefined;
}
