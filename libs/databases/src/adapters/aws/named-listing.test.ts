import { expect, test } from 'vitest';
import { startLocalAws } from '../../../test/local-aws.ts';

test.for([
  ['rds-instance', 'postgres', { version: '16', instanceClass: 'db.t4g.small', storageGB: 20 }],
  ['aurora', 'postgres', { version: '16', instanceClass: 'db.t4g.medium' }],
  ['elasticache', 'redis', { version: '7.1', instanceClass: 'cache.t4g.small', description: 'test' }],
])('%s lists by name what a sweep shows, for the calls that it declares', async ([backend, engine, settings]) => {
  const { local, cloud, signal } = await startLocalAws({ engines: false, bucket: false });
  const { provider } = cloud.siteOf({ region: 'us-east-1', backend });
  for (const identifier of ['a', 'b']) {
    const creation = { identifier, engine, username: 'app', settings, tags: {} };
    const made = await provider.create(creation, 'a-password-of-enough-length', signal);
    await provider.complete?.(made, settings, signal);
  }
  const listed = async (list) => (await list).map((database) => ({ ...database, restorableUntil: undefined }));
  await expect
    .poll(() => provider.list(signal), { interval: 5 })
    .toMatchObject([{ status: 'available' }, { status: 'available' }]);
  const [, swept] = await listed(provider.list(signal));

  const before = local.calls.length;
  expect(await listed(provider.byName.list(['b'], signal))).toEqual([swept]);
  expect(local.calls.length - before).toBe(provider.byName.calls);
  expect(await provider.byName.list(['absent'], signal)).toEqual([]);
});
