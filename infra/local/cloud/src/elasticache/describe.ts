import { action, flag, optional, text } from '../wire/action.ts';
import { page, paging, selects } from '../wire/listing.ts';
import { familyOf, versionsOf } from './catalog.ts';
import { describeGroup, describeMembers, findGroup, findGroupOfMember } from './group.ts';

const groupsInput = { ...paging, ...optional({ ReplicationGroupId: text }) };

export const DescribeReplicationGroups = action(groupsInput, (input, region) => {
  const all = input.ReplicationGroupId
    ? [describeGroup(region, findGroup(region, input.ReplicationGroupId))]
    : (region.frozen?.groups ?? [...region.groups.values()].map((group) => describeGroup(region, group)));
  const { items, Marker } = page(all, (it) => it.ReplicationGroupId, input);
  return { ReplicationGroups: items, Marker };
});

const clustersInput = {
  ...paging,
  ...optional({ CacheClusterId: text, ShowCacheNodeInfo: flag, ShowCacheClustersNotInReplicationGroups: flag }),
};

export const DescribeCacheClusters = action(clustersInput, (input, region) => {
  const { CacheClusterId: id } = input;
  if (input.ShowCacheClustersNotInReplicationGroups) return { CacheClusters: [] };
  const all = id
    ? describeMembers(region, findGroupOfMember(region, id)).filter((it) => selects(id, it.CacheClusterId))
    : (region.frozen?.clusters ?? [...region.groups.values()].flatMap((group) => describeMembers(region, group)));
  const { items, Marker } = page(all, (it) => it.CacheClusterId, input);
  return { CacheClusters: input.ShowCacheNodeInfo ? items : items.map(({ CacheNodes, ...rest }) => rest), Marker };
});

const versionsInput = {
  ...paging,
  ...optional({ Engine: text, EngineVersion: text, CacheParameterGroupFamily: text, DefaultOnly: flag }),
};

export const DescribeCacheEngineVersions = action(versionsInput, (input) => {
  const engines = (['redis', 'valkey'] as const).filter((engine) => selects(input.Engine, engine));
  const all = engines.flatMap((Engine) =>
    versionsOf(Engine)
      .map((EngineVersion) => ({ Engine, EngineVersion, CacheParameterGroupFamily: familyOf(Engine, EngineVersion) }))
      .filter(
        (it) =>
          selects(input.EngineVersion, it.EngineVersion) &&
          selects(input.CacheParameterGroupFamily, it.CacheParameterGroupFamily),
      )
      .slice(input.DefaultOnly ? -1 : 0),
  );
  const { items, Marker } = page(all, (it) => `${it.Engine} ${it.EngineVersion}`, input);
  return { CacheEngineVersions: items, Marker };
});
