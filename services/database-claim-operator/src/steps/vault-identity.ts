import type { Database, Location, Refusal } from '@chandler/databases';
import type { Pass } from '../pass.ts';

export function vaultNotRestored({ identifier, ownership }: Database, { services }: Pass): Refusal {
  const { config, records } = services;
  return {
    reason: 'VaultNotRestored',
    message: `The password of ${identifier} was stored in the Vault with id ${String(ownership.vault)}, and ${config.vault.mount}/${records.markerPath} does not name that id, so nothing is made or reset. Restore Vault or correct its address and mount; if it is lost for good, follow the runbook`,
  };
}

/** The id of this Vault. An unmarked one is taken for new only if the installation has no database here yet. */
export async function vaultIdFor(location: Location, pass: Pass): Promise<string | Refusal> {
  const { records, turns, cloud, config } = pass.services;
  const [known] = await records.ids();
  if (known) return known;

  const databases = await cloud.siteOf(location).inventory.databases();
  return turns.take('vault-marker', async () => {
    const older = databases.values().find(({ ownership }) => ownership.installation === config.installation);
    if (!older) return records.mark();
    return (await records.ids())[0] ?? vaultNotRestored(older, pass);
  });
}
