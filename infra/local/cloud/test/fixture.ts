import { ElastiCache } from '@aws-sdk/client-elasticache';
import { RDS } from '@aws-sdk/client-rds';
import { waitFor } from '@chandler/processes';
import { onTestFinished } from 'vitest';
import { type LocalCloudOptions, startLocalCloud } from '../src/index.ts';

export const PASSWORD = 'first-password';
export const TOKEN = 'first-token-0123456789';

export const instanceInput = {
  DBInstanceIdentifier: 'db',
  Engine: 'postgres',
  EngineVersion: '16',
  DBInstanceClass: 'db.t4g.micro',
  AllocatedStorage: 20,
  MasterUsername: 'app',
  MasterUserPassword: PASSWORD,
  DBName: 'shop',
};

export const groupInput = {
  ReplicationGroupId: 'cache',
  ReplicationGroupDescription: 'a cache',
  Engine: 'redis',
  CacheNodeType: 'cache.t4g.micro',
  CacheSubnetGroupName: 'default',
  TransitEncryptionEnabled: true,
  AuthToken: TOKEN,
};

/** The wire code that a call is refused with, or `accepted`. */
export function outcome(call: Promise<unknown>) {
  return call.then(
    () => 'accepted',
    (error) => error.Code ?? error.code ?? error.name,
  );
}

/** A cloud for one test, with no engines unless asked, and SDK clients that do not retry. */
export async function setUp(options: LocalCloudOptions = {}) {
  const cloud = await startLocalCloud({ engines: false, transitionMs: 5, ...options });
  onTestFinished(() => cloud[Symbol.asyncDispose]());
  const config = {
    endpoint: cloud.url,
    region: 'us-east-1',
    credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
    defaultsMode: 'standard' as const,
    maxAttempts: 1,
  };
  const rds = new RDS(config);
  const cache = new ElastiCache(config);
  const region = cloud.region();

  /** Waits for the status, with no password change under way, then reads the instance through the SDK. */
  async function instance(id = 'db', status = 'available') {
    await waitFor(`${id} to be ${status}`, () => {
      const found = region.instances().find((it) => it.DBInstanceIdentifier === id);
      return found?.DBInstanceStatus === status && !found.PendingModifiedValues?.MasterUserPassword;
    });
    return (await rds.describeDBInstances({ DBInstanceIdentifier: id })).DBInstances![0]!;
  }

  async function group(id = 'cache') {
    await waitFor(id, () => region.groups().some((it) => it.ReplicationGroupId === id && it.Status === 'available'));
    return (await cache.describeReplicationGroups({ ReplicationGroupId: id })).ReplicationGroups![0]!;
  }

  return {
    cloud,
    config,
    region,
    rds,
    cache,
    instance,
    group,
    async createInstance(input = {}) {
      const { DBInstance } = await rds.createDBInstance({ ...instanceInput, ...input });
      return instance(DBInstance!.DBInstanceIdentifier);
    },
    async createGroup(input = {}) {
      const { ReplicationGroup } = await cache.createReplicationGroup({ ...groupInput, ...input });
      return group(ReplicationGroup!.ReplicationGroupId);
    },
    modify: (input: object) => rds.modifyDBInstance({ DBInstanceIdentifier: 'db', ...input }),
    modifyGroup: (input: object) => cache.modifyReplicationGroup({ ReplicationGroupId: 'cache', ...input }),
  };
}
