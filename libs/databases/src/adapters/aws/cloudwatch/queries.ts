import { SERVERLESS, type Database } from '../../../model/database.ts';
import type { MetricQuery } from '../../../model/vital-signs.ts';

type Metric = Omit<MetricQuery, 'namespace' | 'dimensions'>;

const PERCENT = 0.01;

const INSTANCE: Metric[] = [
  { sign: 'cpu_ratio', metric: 'CPUUtilization', scale: PERCENT },
  { sign: 'memory_free_bytes', metric: 'FreeableMemory' },
  { sign: 'connections', metric: 'DatabaseConnections' },
];
const DISK: Metric = { sign: 'storage_free_bytes', metric: 'FreeStorageSpace' };
const TRANSACTION_IDS: Metric = { sign: 'transaction_ids_used', metric: 'MaximumUsedTransactionIDs' };
const REPLICA_LAG: Metric = { sign: 'replica_lag_seconds', metric: 'ReplicaLag' };
const READER_LAG: Metric = { sign: 'replica_lag_seconds', metric: 'AuroraReplicaLag', scale: 1 / 1000 };
const VOLUME: Metric = { sign: 'storage_used_bytes', metric: 'VolumeBytesUsed', periodSeconds: 300 };
const CAPACITY: Metric = { sign: 'capacity_units', metric: 'ServerlessDatabaseCapacity' };

const CACHE_NODE: Metric[] = [
  { sign: 'cpu_ratio', metric: 'EngineCPUUtilization', scale: PERCENT },
  { sign: 'memory_used_ratio', metric: 'DatabaseMemoryUsagePercentage', scale: PERCENT },
  { sign: 'connections', metric: 'CurrConnections' },
  // A count for each minute. The mean over five misses no burst between two readings.
  { sign: 'evictions_per_second', metric: 'Evictions', scale: 1 / 60, periodSeconds: 300 },
];
const CACHE_LAG: Metric = { sign: 'replica_lag_seconds', metric: 'ReplicationLag' };

function ofInstance(DBInstanceIdentifier: string, metrics: Metric[]): MetricQuery[] {
  return metrics.map((metric) => ({ ...metric, namespace: 'AWS/RDS', dimensions: { DBInstanceIdentifier } }));
}

const QUERIES: Partial<Record<string, (database: Database) => MetricQuery[]>> = {
  'rds-instance': ({ identifier, engine, replicas = [] }) => [
    ...ofInstance(identifier, [...INSTANCE, DISK, ...(engine === 'postgres' ? [TRANSACTION_IDS] : [])]),
    // One in another region is listed by its ARN, and reports there.
    ...replicas.flatMap((replica) => (replica.startsWith('arn:') ? [] : ofInstance(replica, [REPLICA_LAG]))),
  ],
  aurora({ identifier: DBClusterIdentifier, engine, settings, cluster }) {
    const ofWriter = [
      ...INSTANCE,
      ...(engine === 'postgres' ? [TRANSACTION_IDS] : []),
      ...(settings.instanceClass === SERVERLESS ? [CAPACITY] : []),
    ];
    return [
      { ...VOLUME, namespace: 'AWS/RDS', dimensions: { DBClusterIdentifier } },
      ...(cluster?.instances ?? []).flatMap(({ identifier, writer }) =>
        ofInstance(identifier, writer ? ofWriter : [READER_LAG]),
      ),
    ];
  },
  elasticache: ({ members = [] }) =>
    members.flatMap((CacheClusterId) =>
      [...CACHE_NODE, ...(members.length > 1 ? [CACHE_LAG] : [])].map((metric) => ({
        ...metric,
        namespace: 'AWS/ElastiCache',
        dimensions: { CacheClusterId, CacheNodeId: '0001' },
      })),
    ),
};

/** AWS bills for each, so docs/reference/metrics.md counts them. */
export function vitalSignQueries(backend: string, database: Database): MetricQuery[] {
  return QUERIES[backend]?.(database) ?? [];
}
