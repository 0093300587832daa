import {
  AddTagsToResourceCommand,
  DeleteDBInstanceCommand,
  DescribeDBEngineVersionsCommand,
  DescribeDBInstancesCommand,
  ModifyDBInstanceCommand,
  RDSClient,
  RebootDBInstanceCommand,
  RemoveTagsFromResourceCommand,
  type DescribeDBInstancesMessage,
  type DBInstanceMessage,
  type Filter,
  type ModifyDBInstanceMessage,
} from '@aws-sdk/client-rds';
import type { Database } from '../../../model/database.ts';
import { unlessAbsent } from '../../../model/aws-error.ts';
import type { Gateway } from '../gateway.ts';
import { GroupKeeper } from '../group-keeper.ts';
import type { Provider } from '../../../model/provider.ts';
import { allPages, expected, PAGE_SIZE, tagList } from '../replies.ts';
import { rdsBackupCopies } from './backup-copies.ts';
import { rdsCreation } from './creation.ts';
import { rdsNews } from './news.ts';
import { rdsGroupCalls } from './parameter-groups.ts';
import { quotaReader, rdsSnapshots } from './snapshots.ts';
import { changesOf, databaseOf } from './shapes.ts';

export function rdsProvider(gateway: Gateway): Provider {
  const client = new RDSClient(gateway.clientConfig);
  client.middlewareStack.add(...gateway.leaseGuard);

  const describe = (input: DescribeDBInstancesMessage, signal: AbortSignal): Promise<DBInstanceMessage> =>
    gateway.call('DescribeDBInstances', (how) => client.send(new DescribeDBInstancesCommand(input), how), { signal });

  async function reread({ identifier }: Database, signal: AbortSignal): Promise<Database> {
    const { DBInstances } = await describe({ DBInstanceIdentifier: identifier }, signal);
    return databaseOf(expected(DBInstances?.[0], 'DescribeDBInstances'));
  }

  async function modify(input: ModifyDBInstanceMessage, signal: AbortSignal): Promise<Database> {
    const command = new ModifyDBInstanceCommand(input);
    const secret = input.MasterUserPassword;
    const reply = await gateway.call('ModifyDBInstance', (how) => client.send(command, how), { signal, secret });
    return databaseOf(expected(reply.DBInstance, 'ModifyDBInstance'));
  }

  const list = (signal: AbortSignal, Filters?: Filter[]): Promise<Database[]> =>
    allPages(
      (page) => describe({ ...page, Filters, MaxRecords: PAGE_SIZE }, signal),
      // A cluster's instances are no databases of their own.
      (page) => page.DBInstances?.filter((each) => !each.DBClusterIdentifier).map(databaseOf),
    );

  return {
    list,
    byName: { most: PAGE_SIZE, calls: 1, list: (Values, signal) => list(signal, [{ Name: 'db-instance-id', Values }]) },

    async find(identifier, signal) {
      const reply = await unlessAbsent(describe({ DBInstanceIdentifier: identifier }, signal));
      return reply && databaseOf(expected(reply.DBInstances?.[0], 'DescribeDBInstances'));
    },

    upgradeTargets: upgradeTargetsOf(gateway, client),

    quota: quotaReader(gateway, client, 'DBInstances'),
    snapshots: rdsSnapshots(gateway, client),
    parameterGroups: new GroupKeeper(rdsGroupCalls(gateway, client), list),
    news: rdsNews(gateway, client, 'db-instance'),
    backupCopies: rdsBackupCopies(gateway, client),
    create: rdsCreation(gateway, client),

    modify: (database, settings, ApplyImmediately, signal) =>
      modify(
        {
          ...changesOf(database, settings),
          DBInstanceIdentifier: database.identifier,
          AllowMajorVersionUpgrade: settings.version === undefined ? undefined : true,
          ApplyImmediately,
        },
        signal,
      ),

    // A password changes at once anyway, and ApplyImmediately would set off whatever is waiting.
    setPassword: ({ identifier, passwordManaged }, MasterUserPassword, signal) =>
      modify(
        {
          DBInstanceIdentifier: identifier,
          MasterUserPassword,
          ManageMasterUserPassword: passwordManaged ? false : undefined,
          ApplyImmediately: false,
        },
        signal,
      ),

    async reboot({ identifier }, signal) {
      const command = new RebootDBInstanceCommand({ DBInstanceIdentifier: identifier });
      const reply = await gateway.call('RebootDBInstance', (how) => client.send(command, how), { signal });
      return databaseOf(expected(reply.DBInstance, 'RebootDBInstance'));
    },

    async tag(database, tags, signal) {
      const command = new AddTagsToResourceCommand({ ResourceName: database.arn, Tags: tagList(tags) });
      await gateway.call('AddTagsToResource', (how) => client.send(command, how), { signal });
      return reread(database, signal);
    },

    async untag(database, TagKeys, signal) {
      const command = new RemoveTagsFromResourceCommand({ ResourceName: database.arn, TagKeys });
      await gateway.call('RemoveTagsFromResource', (how) => client.send(command, how), { signal });
      return reread(database, signal);
    },

    async delete(database, { finalSnapshot, keepBackups }, signal) {
      const command = new DeleteDBInstanceCommand({
        DBInstanceIdentifier: database.identifier,
        ...(finalSnapshot ? { FinalDBSnapshotIdentifier: finalSnapshot } : { SkipFinalSnapshot: true }),
        DeleteAutomatedBackups: !keepBackups,
      });
      await gateway.call('DeleteDBInstance', (how) => client.send(command, how), { signal });
      return { ...database, status: 'deleting' };
    },
  };
}

export function upgradeTargetsOf(
  gateway: Gateway,
  client: RDSClient,
): (engine: string, version: string, signal: AbortSignal) => Promise<string[]> {
  return async (Engine, EngineVersion, signal) => {
    const command = new DescribeDBEngineVersionsCommand({ Engine, EngineVersion, IncludeAll: true });
    const reply = await gateway.call('DescribeDBEngineVersions', (how) => client.send(command, how), { signal });
    return reply.DBEngineVersions?.[0]?.ValidUpgradeTarget?.flatMap((target) => target.EngineVersion ?? []) ?? [];
  };
}
