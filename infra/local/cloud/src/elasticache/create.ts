import * as z from 'zod';
import { Image } from '../engines/image.ts';
import { newIdentifier } from '../region/identifiers.ts';
import { Lifecycle } from '../region/lifecycle.ts';
import { arnOf, kmsArn, type Region } from '../region/region.ts';
import { tagList, withTags } from '../region/tags.ts';
import { chooseWindows } from '../region/windows.ts';
import { action, flag, given, type Input, integer, list, optional, text } from '../wire/action.ts';
import { badCombination, badValue, checkRange, refuse } from '../wire/errors.ts';
import { checkNodeType, checkNoDowngrade, familyOf, resolveEngine, resolveVersion } from './catalog.ts';
import {
  checkNodeQuota,
  checkRedundancy,
  describeGroup,
  enabled,
  type Group,
  type GroupFields,
  memberIds,
} from './group.ts';
import { restorable } from './snapshots.ts';
import { checkToken } from './tokens.ts';

/** What create and modify both take. */
export const settingsInput = optional({
  CacheNodeType: text,
  EngineVersion: text,
  AutomaticFailoverEnabled: flag,
  MultiAZEnabled: flag,
  SecurityGroupIds: list(text),
  CacheParameterGroupName: text,
  PreferredMaintenanceWindow: text,
  SnapshotWindow: text,
  SnapshotRetentionLimit: integer,
  AutoMinorVersionUpgrade: flag,
  AuthToken: text,
});

const createInput = {
  ReplicationGroupId: text,
  ReplicationGroupDescription: text.min(1).max(255),
  ...settingsInput,
  ...optional({
    Engine: text,
    NumCacheClusters: integer,
    ReplicasPerNodeGroup: integer,
    NumNodeGroups: integer,
    ClusterMode: z.literal('disabled'),
    CacheSubnetGroupName: text,
    Port: integer,
    TransitEncryptionEnabled: flag,
    TransitEncryptionMode: z.literal('required'),
    AtRestEncryptionEnabled: flag,
    KmsKeyId: text,
    SnapshotName: text,
    Tags: tagList,
  }),
};
type Create = Input<typeof createInput>;

function nodeCount({ NumCacheClusters, ReplicasPerNodeGroup, NumNodeGroups = 1 }: Create): number {
  if (NumNodeGroups !== 1) badValue('The local cloud does not model more than one node group.');
  if (NumCacheClusters !== undefined && ReplicasPerNodeGroup !== undefined) {
    badCombination('Give only one of NumCacheClusters and ReplicasPerNodeGroup.');
  }
  checkRange('NumCacheClusters', NumCacheClusters, 1, 6);
  checkRange('ReplicasPerNodeGroup', ReplicasPerNodeGroup, 0, 5);
  return NumCacheClusters ?? (ReplicasPerNodeGroup ?? 0) + 1;
}

function fieldsOf(region: Region, input: Create, source: GroupFields | undefined): GroupFields {
  const id = newIdentifier('ReplicationGroupId', input.ReplicationGroupId, 40);
  const Engine = resolveEngine(input.Engine ?? source?.Engine ?? 'redis');
  const inherited = source?.Engine === Engine && input.EngineVersion === undefined ? source.EngineVersion : undefined;
  const EngineVersion = inherited ?? resolveVersion(Engine, input.EngineVersion);
  const windows = chooseWindows({ backup: input.SnapshotWindow, maintenance: input.PreferredMaintenanceWindow }, 60);
  const MemberClusters = memberIds(id, nodeCount(input));
  return {
    ReplicationGroupId: id,
    ARN: arnOf(region, 'elasticache', `replicationgroup:${id}`),
    Description: input.ReplicationGroupDescription,
    ReplicationGroupCreateTime: new Date(region.now()),
    Engine,
    EngineVersion,
    CacheNodeType: input.CacheNodeType ?? source?.CacheNodeType ?? badValue('CacheNodeType must be provided.'),
    MemberClusters,
    AutomaticFailover: enabled(input.AutomaticFailoverEnabled ?? false),
    MultiAZ: enabled(input.MultiAZEnabled ?? false),
    ClusterEnabled: false,
    ClusterMode: 'disabled',
    CacheSubnetGroupName: input.CacheSubnetGroupName ?? 'default',
    SecurityGroupIds: [...new Set(input.SecurityGroupIds)].sort(),
    CacheParameterGroupName: input.CacheParameterGroupName ?? `default.${familyOf(Engine, EngineVersion)}`,
    PreferredMaintenanceWindow: windows.maintenance,
    SnapshotWindow: windows.backup,
    SnapshotRetentionLimit: input.SnapshotRetentionLimit ?? 0,
    AutoMinorVersionUpgrade: input.AutoMinorVersionUpgrade ?? true,
    AuthTokenEnabled: input.AuthToken !== undefined,
    TransitEncryptionEnabled: input.TransitEncryptionEnabled ?? false,
    AtRestEncryptionEnabled: input.AtRestEncryptionEnabled ?? Engine === 'valkey',
    ...given({
      SnapshottingClusterId: input.SnapshotRetentionLimit ? MemberClusters.at(-1) : undefined,
      AuthTokenLastModifiedDate: input.AuthToken === undefined ? undefined : new Date(region.now()),
      TransitEncryptionMode: input.TransitEncryptionEnabled ? ('required' as const) : undefined,
      KmsKeyId: input.KmsKeyId && kmsArn(region, input.KmsKeyId),
    }),
    TagList: withTags([], input.Tags, 'TagQuotaPerResourceExceeded'),
  };
}

function check({ network }: Region, input: Create, fields: GroupFields): void {
  checkNodeType(fields.CacheNodeType);
  checkRedundancy(fields);
  checkRange('SnapshotRetentionLimit', input.SnapshotRetentionLimit, 0, 35);
  if (input.AuthToken !== undefined) checkToken(input.AuthToken, input.TransitEncryptionEnabled);
  if (input.TransitEncryptionEnabled && input.CacheSubnetGroupName === undefined) {
    badCombination('TransitEncryptionEnabled needs a CacheSubnetGroupName.');
  }
  if (input.KmsKeyId !== undefined && !fields.AtRestEncryptionEnabled) {
    badCombination('KmsKeyId needs AtRestEncryptionEnabled.');
  }
  network.checkSubnetGroup(input.CacheSubnetGroupName, 'CacheSubnetGroupNotFoundFault');
  network.checkSecurityGroups(input.SecurityGroupIds);
  network.checkKmsKey(input.KmsKeyId, 'InvalidKMSKeyFault');
  const family = familyOf(fields.Engine, fields.EngineVersion);
  network.checkParameterGroup(input.CacheParameterGroupName, family, 'CacheParameterGroupNotFound');
}

export const CreateReplicationGroup = action(createInput, (input, region) => {
  const snapshot = input.SnapshotName === undefined ? undefined : restorable(region, input.SnapshotName);
  const fields = fieldsOf(region, input, snapshot?.source);
  const id = fields.ReplicationGroupId;
  check(region, input, fields);
  if (snapshot) checkNoDowngrade(snapshot.source.EngineVersion, fields.EngineVersion);
  if (region.groups.has(id)) refuse('ReplicationGroupAlreadyExists', `Group ${id} already exists.`);
  checkNodeQuota(region, fields.MemberClusters.length);

  const login = { username: 'default', passwords: input.AuthToken === undefined ? [] : [input.AuthToken] };
  const database = region.engines.create('valkey', {
    image: snapshot?.image ?? new Image(login),
    login,
    requireTls: input.TransitEncryptionEnabled ?? false,
  });
  const life = new Lifecycle(region.pace, 'create-failed');
  const group: Group = { fields, life, database, pending: {}, tokens: [input.AuthToken ?? ''], snapshotTimes: [] };
  let port: number;
  life.enter({
    status: 'creating',
    work: async () => (port = await database.start()),
    finish: () => (group.port = port),
  });
  region.groups.set(id, group);
  return { ReplicationGroup: describeGroup(region, group) };
});
