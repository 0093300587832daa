import type { DatabaseClaim, DatabaseClass, Engine, Size } from '@chandler/apis';
import type { Backend } from '../../model/backend.ts';
import { SERVERLESS, type Settings } from '../../model/database.ts';
import { awsNameOf, snapshotStemOf } from '../../model/names.ts';
import type { Parameters } from '../../model/parameter-groups.ts';
import { isAtLeast } from '../../model/versions.ts';
import { rdsInstance, sizeOf } from '../rds-instance/backend.ts';
import { addingOnly, optionalSettings } from '../rds-instance/instance-settings.ts';
import { sharedSettings } from '../shared-settings.ts';
import { sqlDefaultsOf } from '../sql-parameters.ts';

const INSTANCE_CLASSES: Record<Size, string> = {
  small: 'db.t4g.medium',
  medium: 'db.r6g.large',
  large: 'db.r6g.xlarge',
};

/** One Aurora cluster with its instances. Its names, and its snapshots' names, have at most 63 characters. */
export const aurora: Backend = {
  name: 'aurora',
  engines: ['postgres', 'mysql'],
  chosenBy: ({ spec }) => spec.aurora !== undefined,
  traits: {
    sql: true,
    newPassword: 'replaces',
    restoreInherits: true,
    pointInTime: true,
    abortsCreate: false,
    deletesInParts: true,
    listsTags: true,
    replicas: 'members',
    clones: true,
    growsItself: true,
  },
  masterUser: rdsInstance.masterUser,
  parameters: {
    familyOf: (engine, version) =>
      (engine === 'mysql' ? 'aurora-mysql' : 'aurora-postgresql') + aurora.majorOf(engine, version),
    defaultsOf,
    needsReboot: true,
  },

  identifierFor: (id) => awsNameOf(id, 47),
  requestedSnapshotName: (id) => `${awsNameOf(id, 42)}-snap`,
  snapshotNameOf: (identifier, occasion, unique) =>
    `${snapshotStemOf(identifier).slice(0, 40).replace(/-$/, '')}-${occasion}-${unique}`,
  databaseNameFor: (claim, existing) => rdsInstance.databaseNameFor(claim, existing),

  refusal({ spec: { engine, version = '' } }) {
    if (engine !== 'mysql' || version.split('.').length < 3) return undefined;
    const message = `Aurora MySQL has releases of its own, and none is ${version}; give only the major version, such as "8.0"`;
    return { reason: 'VersionNotAllowed', message };
  },

  desiredSettings(claim, databaseClass) {
    const { multiAZ, ...shared } = sharedSettings(claim, databaseClass, claim.spec.engine === 'mysql' ? '8.0' : '17');
    // Any reader is also the standby.
    const readers = Math.max(claim.spec.readReplicas ?? 0, multiAZ ? 1 : 0);
    const optional = optionalSettings(databaseClass, claim.spec.engine);
    return {
      ...shared,
      ...optional,
      // A cluster has no such log, and its class may have gone over to instances.
      logExports: optional.logExports?.filter((name) => name !== 'upgrade'),
      ...computeOf(claim, databaseClass),
      readers,
      publiclyAccessible: false,
    };
  },

  settingsToKeep(desired, claim, { cluster, settings }, { adopted }) {
    const others = cluster?.instances.filter(({ own, writer }) => !own && !writer).length ?? 0;
    // A default must not resize a cluster that someone else sized.
    const asItIs = adopted && (!claim.spec.size || desired.serverlessACU !== undefined);
    return {
      ...(adopted ? addingOnly(desired, settings) : desired),
      ...(asItIs && { instanceClass: undefined, serverlessACU: undefined }),
      // Instances that someone else made, such as autoscaling, are never removed.
      readers: Math.max(desired.readers ?? 0, others),
    };
  },

  claimSettings: (claim) => rdsInstance.claimSettings(claim),
  capacityGB: () => undefined,

  majorOf: (engine, version) => rdsInstance.majorOf(engine, version),
  requestableVersion: (reported) => reported,
};

/** A class that no longer makes clusters says nothing about the instances of one. */
function computeOf(claim: DatabaseClaim, databaseClass: DatabaseClass): Settings {
  const { aurora: chosen, instanceClasses } = databaseClass.spec;
  if (!chosen) return {};
  const { serverless } = chosen;
  if (serverless) return { instanceClass: SERVERLESS, serverlessACU: `${serverless.minACU}-${serverless.maxACU}` };
  const size = sizeOf(claim, databaseClass);
  return { instanceClass: instanceClasses?.[size] ?? INSTANCE_CLASSES[size] };
}

/** Aurora takes plain text unless told otherwise, and up to a later version than RDS does. */
function defaultsOf(engine: Engine, version: string): Parameters {
  if (engine === 'mysql') return { ...sqlDefaultsOf(engine, version), require_secure_transport: 'ON' };
  return isAtLeast(version, '17') ? {} : { 'rds.force_ssl': '1' };
}
