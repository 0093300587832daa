import { DATABASE_GROUP } from '@chandler/apis';
import type { RunRecord } from '../record.ts';

/** One database that AWS made, and its deletion if there was one. The instances of an Aurora cluster are not databases. */
export interface Made {
  /** A `copy` is restored from a backup. */
  kind: 'empty' | 'copy' | 'replica';
  aurora: boolean;
  claim: string;
  identifier: string;
  /** What a replica follows. */
  source: string | undefined;
  password: string;
  createdAt: number;
  deletion?: { at: number; snapshot: string | undefined };
}

interface Params {
  DBClusterIdentifier?: string;
  DBInstanceIdentifier?: string;
  ReplicationGroupId?: string;
  SourceDBInstanceIdentifier?: string;
  SnapshotName?: string;
  MasterUserPassword?: string;
  AuthToken?: string;
  FinalDBSnapshotIdentifier?: string;
  FinalSnapshotIdentifier?: string;
  Tags?: { Key: string; Value: string }[];
}

export function claimInTags(tags: { Key?: string; Value?: string }[] = []): string {
  const tag = (name: string): string | undefined => tags.find(({ Key }) => Key === `${DATABASE_GROUP}/${name}`)?.Value;
  return [tag('namespace'), tag('claim')].join('/');
}

function kindMadeBy(action: string, call: Params): Made['kind'] | undefined {
  if (action === 'CreateDBInstanceReadReplica') return 'replica';
  if (action === 'CreateDBInstance' && call.DBClusterIdentifier) return undefined;
  if (/^Create(DBInstance|DBCluster|ReplicationGroup)$/.test(action)) return call.SnapshotName ? 'copy' : 'empty';
  return /^RestoreDB\w+Snapshot$/.test(action) ? 'copy' : undefined;
}

export function databasesMade({ awsWrites }: Pick<RunRecord, 'awsWrites'>): Made[] {
  const made: Made[] = [];
  const latest = (identifier?: string): Made | undefined => made.findLast((each) => each.identifier === identifier);
  for (const { action, params, at } of awsWrites) {
    const call = params as Params;
    const identifier = call.DBInstanceIdentifier ?? call.DBClusterIdentifier ?? call.ReplicationGroupId ?? '';
    const kind = kindMadeBy(action, call);
    if (kind) {
      const source = call.SourceDBInstanceIdentifier;
      const claim = latest(source)?.claim ?? claimInTags(call.Tags);
      const password = call.MasterUserPassword ?? call.AuthToken ?? '';
      made.push({ kind, aurora: action.includes('DBCluster'), claim, identifier, source, password, createdAt: at });
    }
    const deleted = /^Delete(DBInstance|DBCluster|ReplicationGroup)$/.test(action) && latest(identifier);
    if (deleted) deleted.deletion ??= { at, snapshot: call.FinalDBSnapshotIdentifier ?? call.FinalSnapshotIdentifier };
  }
  return made;
}
