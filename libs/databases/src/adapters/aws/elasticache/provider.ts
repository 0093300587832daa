import {
  AddTagsToResourceCommand,
  CreateReplicationGroupCommand,
  DeleteReplicationGroupCommand,
  DescribeCacheClustersCommand,
  DescribeReplicationGroupsCommand,
  DescribeCacheEngineVersionsCommand,
  ElastiCacheClient,
  IncreaseReplicaCountCommand,
  ListTagsForResourceCommand,
  ModifyReplicationGroupCommand,
  RemoveTagsFromResourceCommand,
  type CacheCluster,
  type ModifyReplicationGroupMessage,
  type ReplicationGroup,
} from '@aws-sdk/client-elasticache';
import { cacheEngineOf, isAtLeast } from '../../../model/versions.ts';
import type { Tags } from '../../../model/ownership.ts';
import type { Database } from '../../../model/database.ts';
import { AwsError, isAwsFault, unlessAbsent } from '../../../model/aws-error.ts';
import { changesOf, databaseOf, fieldsFor } from './shapes.ts';
import { elastiCacheNews } from './news.ts';
import { elastiCacheGroupCalls } from './parameter-groups.ts';
import { elastiCacheSnapshots } from './snapshots.ts';
import type { Gateway } from '../gateway.ts';
import { GroupKeeper } from '../group-keeper.ts';
import type { Provider } from '../../../model/provider.ts';
import { allPages, expected, tagList, tagsOf } from '../replies.ts';

export function elastiCacheProvider(gateway: Gateway): Provider {
  const client = new ElastiCacheClient(gateway.clientConfig);
  client.middlewareStack.add(...gateway.leaseGuard);

  const groups = (ReplicationGroupId: string | undefined, signal: AbortSignal): Promise<ReplicationGroup[]> =>
    allPages(
      (page) => {
        const command = new DescribeReplicationGroupsCommand({ ...page, ReplicationGroupId });
        return gateway.call('DescribeReplicationGroups', (how) => client.send(command, how), { signal });
      },
      (page) => page.ReplicationGroups,
    );

  const members = (CacheClusterId: string | undefined, signal: AbortSignal): Promise<CacheCluster[]> =>
    allPages(
      (page) => {
        const command = new DescribeCacheClustersCommand({ ...page, CacheClusterId });
        return gateway.call('DescribeCacheClusters', (how) => client.send(command, how), { signal });
      },
      (page) => page.CacheClusters,
    );

  /** Members come after their group and go before it. */
  async function firstMember(group: ReplicationGroup, signal: AbortSignal): Promise<CacheCluster | undefined> {
    const id = group.MemberClusters?.[0];
    try {
      return id === undefined ? undefined : (await members(id, signal))[0];
    } catch (error) {
      if (error instanceof AwsError && error.code === 'CacheClusterNotFound') return undefined;
      throw error;
    }
  }

  /** Only an available group tells its tags. */
  async function tagsOn({ Status, ARN }: ReplicationGroup, signal: AbortSignal): Promise<Tags | undefined> {
    if (Status !== 'available') return undefined;
    const command = new ListTagsForResourceCommand({ ResourceName: ARN });
    try {
      return tagsOf(
        (await gateway.call('ListTagsForResource', (how) => client.send(command, how), { signal })).TagList,
      );
    } catch (error) {
      if (isAwsFault(error, 'busy')) return undefined;
      throw error;
    }
  }

  async function read(identifier: string, signal: AbortSignal): Promise<Database> {
    const group = expected((await groups(identifier, signal))[0], 'DescribeReplicationGroups');
    return databaseOf(group, await firstMember(group, signal), await tagsOn(group, signal));
  }

  async function modify(
    { identifier }: Database,
    input: Omit<ModifyReplicationGroupMessage, 'ReplicationGroupId'>,
    signal: AbortSignal,
  ): Promise<Database> {
    const command = new ModifyReplicationGroupCommand({ ...input, ReplicationGroupId: identifier });
    const options = { signal, secret: input.AuthToken };
    const reply = await gateway.call('ModifyReplicationGroup', (how) => client.send(command, how), options);
    const group = expected(reply.ReplicationGroup, 'ModifyReplicationGroup');
    return databaseOf(group, await firstMember(group, signal));
  }

  async function list(signal: AbortSignal): Promise<Database[]> {
    const listed = await groups(undefined, signal);
    const clusters = listed.length > 0 ? await members(undefined, signal) : [];
    const byId = new Map(clusters.map((cluster) => [cluster.CacheClusterId, cluster]));
    return listed.map((group) => databaseOf(group, byId.get(group.MemberClusters?.[0])));
  }

  return {
    list,
    // ElastiCache has no filters.
    byName: {
      most: 1,
      calls: 2,
      async list([identifier], signal) {
        const [group] = (await unlessAbsent(groups(identifier, signal))) ?? [];
        return group ? [databaseOf(group, await firstMember(group, signal))] : [];
      },
    },
    find: (identifier, signal) => unlessAbsent(read(identifier, signal)),

    // Any later version will do.
    async upgradeTargets(_, version, signal) {
      const versions = await allPages(
        (page) => {
          const command = new DescribeCacheEngineVersionsCommand(page);
          return gateway.call('DescribeCacheEngineVersions', (how) => client.send(command, how), { signal });
        },
        (page) =>
          page.CacheEngineVersions?.flatMap(({ Engine, EngineVersion = '' }) =>
            Engine === cacheEngineOf(EngineVersion) ? EngineVersion : [],
          ),
      );
      return versions.filter((offered) => !isAtLeast(version, offered));
    },

    snapshots: elastiCacheSnapshots(gateway, client),
    parameterGroups: new GroupKeeper(elastiCacheGroupCalls(gateway, client), list),
    news: elastiCacheNews(gateway, client),

    async create({ identifier, settings, subnetGroup, kmsKey, tags, from }, password, signal) {
      const command = new CreateReplicationGroupCommand({
        ...fieldsFor(settings),
        ReplicationGroupId: identifier,
        ReplicationGroupDescription: settings.description,
        Engine: cacheEngineOf(settings.version ?? ''),
        NumCacheClusters: settings.multiAZ ? 2 : 1,
        // A token needs TLS, and TLS needs a subnet group to be named.
        CacheSubnetGroupName: subnetGroup ?? 'default',
        TransitEncryptionEnabled: true,
        AuthToken: password,
        AtRestEncryptionEnabled: true,
        KmsKeyId: kmsKey,
        SnapshotName: from && 'snapshot' in from ? from.snapshot : undefined,
        Tags: tagList(tags),
      });
      const options = { signal, secret: password };
      const reply = await gateway.call('CreateReplicationGroup', (how) => client.send(command, how), options);
      return databaseOf(expected(reply.ReplicationGroup, 'CreateReplicationGroup'), undefined);
    },

    async modify(database, settings, ApplyImmediately, signal) {
      if (!settings.multiAZ || (database.members?.length ?? 1) > 1) {
        return modify(database, changesOf(database, settings, ApplyImmediately), signal);
      }
      // Failover needs a replica first. It is switched on by the next call, once that replica is there.
      const input = { ReplicationGroupId: database.identifier, NewReplicaCount: 1, ApplyImmediately: true };
      const command = new IncreaseReplicaCountCommand(input);
      await gateway.call('IncreaseReplicaCount', (how) => client.send(command, how), { signal });
      return { ...database, status: 'modifying' };
    },

    setPassword: (database, AuthToken, signal) =>
      modify(database, { AuthToken, AuthTokenUpdateStrategy: 'ROTATE', ApplyImmediately: true }, signal),
    retirePassword: (database, AuthToken, signal) =>
      modify(database, { AuthToken, AuthTokenUpdateStrategy: 'SET', ApplyImmediately: true }, signal),

    async tag(database, tags, signal) {
      const command = new AddTagsToResourceCommand({ ResourceName: database.arn, Tags: tagList(tags) });
      await gateway.call('AddTagsToResource', (how) => client.send(command, how), { signal });
      return read(database.identifier, signal);
    },

    async untag(database, TagKeys, signal) {
      const command = new RemoveTagsFromResourceCommand({ ResourceName: database.arn, TagKeys });
      await gateway.call('RemoveTagsFromResource', (how) => client.send(command, how), { signal });
      return read(database.identifier, signal);
    },

    async delete(database, { finalSnapshot }, signal) {
      const input = { ReplicationGroupId: database.identifier, FinalSnapshotIdentifier: finalSnapshot };
      const command = new DeleteReplicationGroupCommand(input);
      await gateway.call('DeleteReplicationGroup', (how) => client.send(command, how), { signal });
      return { ...database, status: 'deleting' };
    },
  };
}
