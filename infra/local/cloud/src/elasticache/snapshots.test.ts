import { expect, it } from 'vitest';
import { outcome, setUp } from '../../test/fixture.ts';

it('snapshots a member, with tags', async () => {
  const { cache, createGroup } = await setUp();
  await createGroup({ NumCacheClusters: 2 });
  const named = { SnapshotName: 'copy' };
  expect(await outcome(cache.describeSnapshots(named))).toBe('SnapshotNotFoundFault');
  const Tags = [{ Key: 'owner', Value: 'a' }];
  const { Snapshot } = await cache.createSnapshot({ ...named, CacheClusterId: 'cache-002', Tags });
  expect((await cache.describeSnapshots(named)).Snapshots).toMatchObject([{ CacheClusterId: 'cache-002' }]);
  expect((await cache.describeSnapshots({ CacheClusterId: 'cache-001' })).Snapshots).toEqual([]);
  expect((await cache.listTagsForResource({ ResourceName: Snapshot.ARN })).TagList).toEqual(Tags);
});

it('takes automatic snapshots of the groups that keep backups, and drops them with their group', async () => {
  const { cache, region, createGroup } = await setUp();
  await createGroup({ SnapshotRetentionLimit: 1 });
  await createGroup({ ReplicationGroupId: 'bare' });
  await region.runBackups();
  expect(region.cacheSnapshots()).toEqual([]);
  expect((await cache.describeSnapshots({ SnapshotSource: 'system' })).Snapshots).toMatchObject([
    { SnapshotSource: 'automated', SnapshotStatus: 'available', CacheClusterId: 'cache-001' },
  ]);
  await cache.deleteReplicationGroup({ ReplicationGroupId: 'cache' });
  await expect.poll(() => region.cacheSnapshots('automated')).toEqual([]);
});
