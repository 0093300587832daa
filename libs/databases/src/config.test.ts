import { expect, test } from 'vitest';

import { readConfig } from './config.ts';

const LEAST = { CHANDLER_INSTALLATION: 'prod', VAULT_ADDR: 'http://127.0.0.1:8200', VAULT_TOKEN: 'hvs.secret' };

test('needs only an installation and Vault, and has the documented defaults', async () => {
  expect(await readConfig(LEAST)).toMatchObject({ sweepIntervalMs: 60_000, awsShare: 0.5, vault: { mount: 'secret' } });
});

test.for([
  [{ CHANDLER_INSTALLATION: '' }, 'CHANDLER_INSTALLATION: must be set'],
  [{ CHANDLER_INSTALLATION: '../other' }, 'CHANDLER_INSTALLATION: must be up to 40'],
  [{ CHANDLER_SWEEP_INTERVAL: '60' }, 'CHANDLER_SWEEP_INTERVAL: must be a duration'],
  [{ CHANDLER_AWS_SHARE: '50' }, 'CHANDLER_AWS_SHARE'],
  [{ CHANDLER_HOLDER: 'new-cluster' }, "CHANDLER_HOLDER: must be the UID of a cluster's"],
  [{ CHANDLER_DATABASE_CA_FILE: import.meta.filename }, 'CHANDLER_DATABASE_CA_FILE: must be a readable file of PEM'],
  [{ VAULT_ADDR: 'vault:8200' }, 'VAULT_ADDR: must be an http or https URL'],
  [{ REDIS_URL: 'valkey:6379' }, 'REDIS_URL: must be a redis or rediss URL'],
  [{ VAULT_TOKEN: '' }, 'VAULT_TOKEN: set either this or VAULT_ROLE'],
])('refuses %j', async ([change, why]) => {
  await expect(readConfig({ ...LEAST, ...change })).rejects.toThrow(why);
});
