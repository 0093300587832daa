import {
  AddTagsToResourceCommand,
  DeleteDBClusterCommand,
  ModifyDBClusterCommand,
  RDSClient,
  RemoveTagsFromResourceCommand,
  type ModifyDBClusterMessage,
} from '@aws-sdk/client-rds';
import { unlessAbsent } from '../../../model/aws-error.ts';
import type { Database } from '../../../model/database.ts';
import { Outdated, planned } from '../../../model/errors.ts';
import type { Provider } from '../../../model/provider.ts';
import type { Gateway } from '../gateway.ts';
import { GroupKeeper } from '../group-keeper.ts';
import { rdsNews } from '../rds/news.ts';
import { upgradeTargetsOf } from '../rds/provider.ts';
import { changesOf } from '../rds/shapes.ts';
import { expected, PAGE_SIZE, tagList } from '../replies.ts';
import { createCluster } from './creation.ts';
import {
  addInstances,
  deleteInstances,
  modifyInstances,
  rebootInstances,
  setReaders,
  tagsForInstances,
} from './instances.ts';
import { auroraGroupCalls } from './parameter-groups.ts';
import { describe, describeAll, type Line } from './reads.ts';
import { databaseOf, ENGINE_NAMES, fieldsFor, liveInstances, type Described } from './shapes.ts';
import { auroraSnapshots } from './snapshots.ts';

/** A cluster and its instances are one database. Whatever a crash leaves half done shows in it, and so is finished. */
export function auroraProvider(gateway: Gateway): Provider {
  const client = new RDSClient(gateway.clientConfig);
  client.middlewareStack.add(...gateway.leaseGuard);
  const lineFor = (signal: AbortSignal): Line => ({ gateway, client, signal });

  /** Runs a change on the cluster as it is now, and resolves with what it has become. */
  async function change(
    { identifier, resourceId }: Database,
    signal: AbortSignal,
    make: (line: Line, described: Described) => Promise<void>,
  ): Promise<Database> {
    const line = lineFor(signal);
    const described = await describe(line, identifier);
    if (described.cluster.DbClusterResourceId !== resourceId)
      throw new Outdated(`${identifier} is now another cluster`);
    await make(line, described);
    return databaseOf(await describe(line, identifier));
  }

  async function modifyCluster(input: ModifyDBClusterMessage, signal: AbortSignal): Promise<void> {
    const command = new ModifyDBClusterCommand(input);
    await gateway.call('ModifyDBCluster', (how) => client.send(command, how), {
      signal,
      secret: input.MasterUserPassword,
    });
  }

  const list = async (signal: AbortSignal, only?: string[]): Promise<Database[]> =>
    (await describeAll(lineFor(signal), only)).map(databaseOf);

  return {
    list,
    byName: { most: PAGE_SIZE, calls: 2, list: (identifiers, signal) => list(signal, identifiers) },
    find: (identifier, signal) => unlessAbsent(describe(lineFor(signal), identifier).then(databaseOf)),
    upgradeTargets: (engine, version, signal) =>
      upgradeTargetsOf(gateway, client)(planned(ENGINE_NAMES[engine]), version, signal),

    snapshots: auroraSnapshots(gateway, client),
    parameterGroups: new GroupKeeper(auroraGroupCalls(gateway, client), list),
    news: rdsNews(gateway, client, 'db-cluster'),

    async create(creation, password, signal) {
      const { DBCluster } = await createCluster(lineFor(signal), creation, password);
      return databaseOf({ cluster: expected(DBCluster, 'CreateDBCluster'), instances: [] });
    },

    complete: (database, settings, signal) =>
      change(database, signal, (line, described) => addInstances(line, described, 1, settings)),

    modify: (database, settings, ApplyImmediately, signal) =>
      change(database, signal, async (line, described) => {
        const { DBClusterIdentifier, PreferredMaintenanceWindow } = described.cluster;
        const onlyInstancesDiffer = settings.maintenanceWindow === PreferredMaintenanceWindow;
        const { CloudwatchLogsExportConfiguration } = changesOf(database, { logExports: settings.logExports });
        const fields = {
          ...fieldsFor({ ...settings, ...(onlyInstancesDiffer && { maintenanceWindow: undefined }) }),
          CloudwatchLogsExportConfiguration,
        };
        if (Object.values<unknown>(fields).some((value) => value !== undefined)) {
          const AllowMajorVersionUpgrade = settings.version === undefined ? undefined : true;
          await modifyCluster({ ...fields, DBClusterIdentifier, AllowMajorVersionUpgrade, ApplyImmediately }, signal);
        }
        await modifyInstances(line, described, settings, ApplyImmediately);
        if (settings.readers !== undefined) await setReaders(line, described, settings.readers);
      }),

    reboot: (database, signal) => change(database, signal, rebootInstances),

    // A password changes at once anyway, and ApplyImmediately would set off whatever is waiting.
    setPassword: (database, MasterUserPassword, signal) =>
      change(database, signal, () =>
        modifyCluster(
          {
            DBClusterIdentifier: database.identifier,
            MasterUserPassword,
            ManageMasterUserPassword: database.passwordManaged ? false : undefined,
            ApplyImmediately: false,
          },
          signal,
        ),
      ),

    // The cluster last, since its tags are the ones that are compared.
    tag: (database, tags, signal) =>
      change(database, signal, async (_, described) => {
        const targets = [
          ...liveInstances(described).map(({ DBInstanceArn }) => [DBInstanceArn, tagsForInstances(tags)] as const),
          [database.arn, tags] as const,
        ];
        for (const [ResourceName, given] of targets.filter(([, each]) => Object.keys(each).length > 0)) {
          const command = new AddTagsToResourceCommand({ ResourceName, Tags: tagList(given) });
          await gateway.call('AddTagsToResource', (how) => client.send(command, how), { signal });
        }
      }),

    untag: (database, TagKeys, signal) =>
      change(database, signal, async (_, described) => {
        for (const ResourceName of [
          ...liveInstances(described).map(({ DBInstanceArn }) => DBInstanceArn),
          database.arn,
        ]) {
          const command = new RemoveTagsFromResourceCommand({ ResourceName, TagKeys });
          await gateway.call('RemoveTagsFromResource', (how) => client.send(command, how), { signal });
        }
      }),

    async delete(database, { finalSnapshot, keepBackups }, signal) {
      const line = lineFor(signal);
      const described = await describe(line, database.identifier);
      // Protection guards only the cluster itself, so it is up to us to spare its instances.
      if (described.cluster.DeletionProtection) throw new Outdated(`${database.identifier} is still protected`);
      // The readers first, or deleting the writer would make one of them the writer.
      await deleteInstances(line, liveInstances(described).reverse());
      const command = new DeleteDBClusterCommand({
        DBClusterIdentifier: database.identifier,
        ...(finalSnapshot ? { FinalDBSnapshotIdentifier: finalSnapshot } : { SkipFinalSnapshot: true }),
        DeleteAutomatedBackups: !keepBackups,
      });
      await gateway.call('DeleteDBCluster', (how) => client.send(command, how), { signal });
      return { ...database, status: 'deleting' };
    },
  };
}
