import type { DatabaseClaim, DatabaseClass, Engine, Environment, Size } from '@chandler/apis';
import { withoutUnset, type Settings } from '../observed/database.ts';
import { nodeTypeFor } from './node-types.ts';
import { majorOf } from './versions.ts';

const RDS_MINIMUM_GB = 20;
const INSTANCE_CLASSES: Record<Size, string> = {
  small: 'db.t4g.small',
  medium: 'db.m6g.large',
  large: 'db.r6g.xlarge',
};
const VERSIONS: Record<Engine, string> = { postgres: '17', mysql: '8.4', redis: '7.1' };
const DEFAULTS: Record<Environment, { size: Size; multiAZ: boolean; retentionDays: number }> = {
  staging: { size: 'small', multiAZ: false, retentionDays: 7 },
  production: { size: 'medium', multiAZ: true, retentionDays: 30 },
};

/** The settings of a new database: built-in defaults, under the class, under the claim. */
export function desiredSettings({ spec: claim }: DatabaseClaim, { spec: policy }: DatabaseClass): Settings {
  const defaults = DEFAULTS[claim.environment];
  const engine = policy.engines?.[claim.engine];
  const version = claim.version ?? engine?.versions?.[0] ?? VERSIONS[claim.engine];
  const shared = {
    version,
    multiAZ: policy.multiAZ ?? defaults.multiAZ,
    backupRetentionDays: policy.backups?.retentionDays ?? defaults.retentionDays,
    backupWindow: policy.backups?.window,
    maintenanceWindow: policy.maintenanceWindow,
    securityGroups: policy.securityGroups?.toSorted(),
    parameterGroup: parameterGroupFor(policy, claim.engine, version),
  };
  if (claim.engine === 'redis') return withoutUnset({ ...shared, instanceClass: nodeTypeFor(claim.storageGB) });

  const size = claim.size ?? policy.defaultSize ?? defaults.size;
  const storageGB = Math.max(claim.storageGB, RDS_MINIMUM_GB);
  return withoutUnset({
    ...shared,
    instanceClass: policy.instanceClasses?.[size] ?? INSTANCE_CLASSES[size],
    storageGB,
    maxStorageGB: usableCeiling(policy.storageAutoscaling?.maxGB, storageGB),
    publiclyAccessible: false,
    deletionProtection: claim.deletionProtection,
  });
}

export function parameterGroupFor(policy: DatabaseClass['spec'], engine: Engine, version: string): string | undefined {
  const { parameterGroup, parameterGroups } = policy.engines?.[engine] ?? {};
  return parameterGroups?.[majorOf(engine, version)] ?? parameterGroup;
}

/** RDS grows a disk by at least a tenth. */
export function smallestGrowth(storageGB: number): number {
  return Math.ceil((storageGB * 11) / 10);
}

/** RDS refuses an autoscaling ceiling that leaves no room for one growth. */
export function usableCeiling(maxGB: number | undefined, storageGB: number): number | undefined {
  return maxGB !== undefined && maxGB >= smallestGrowth(storageGB) ? maxGB : undefined;
}
