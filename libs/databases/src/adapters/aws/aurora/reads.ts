import {
  DescribeDBClustersCommand,
  DescribeDBInstancesCommand,
  type DBCluster,
  type DBInstance,
  type DescribeDBClustersMessage,
  type Filter,
  type RDSClient,
} from '@aws-sdk/client-rds';
import type { Gateway } from '../gateway.ts';
import { allPages, expected } from '../replies.ts';
import { ENGINE_NAMES, type Described } from './shapes.ts';

/** What every call of one operation needs. */
export interface Line {
  gateway: Gateway;
  client: RDSClient;
  signal: AbortSignal;
}

export function clustersWith(
  { gateway, client, signal }: Line,
  input: DescribeDBClustersMessage,
): Promise<DBCluster[]> {
  return allPages(
    (page) => {
      const command = new DescribeDBClustersCommand({ ...input, ...page });
      return gateway.call('DescribeDBClusters', (how) => client.send(command, how), { signal });
    },
    (page) => page.DBClusters,
  );
}

function instancesWith({ gateway, client, signal }: Line, filter: Filter): Promise<DBInstance[]> {
  return allPages(
    (page) => {
      const command = new DescribeDBInstancesCommand({ Filters: [filter], ...page });
      return gateway.call('DescribeDBInstances', (how) => client.send(command, how), { signal });
    },
    (page) => page.DBInstances,
  );
}

/** One call for each hundred clusters, and one for each hundred of their instances. */
export async function describeAll(line: Line, only?: string[]): Promise<Described[]> {
  const aurora = { Name: 'engine', Values: Object.values(ENGINE_NAMES) };
  const named = only && { Name: 'db-cluster-id', Values: only };
  const clusters = await clustersWith(line, { Filters: named ? [aurora, named] : [aurora] });
  const instances = clusters.length > 0 ? await instancesWith(line, named ?? aurora) : [];
  const byCluster = Map.groupBy(instances, ({ DBClusterIdentifier }) => DBClusterIdentifier);
  return clusters.map((cluster) => ({ cluster, instances: byCluster.get(cluster.DBClusterIdentifier) ?? [] }));
}

export async function describe(line: Line, identifier: string): Promise<Described> {
  const [cluster] = await clustersWith(line, { DBClusterIdentifier: identifier });
  const instances = await instancesWith(line, { Name: 'db-cluster-id', Values: [identifier] });
  return { cluster: expected(cluster, 'DescribeDBClusters'), instances };
}
