import { Image } from '../engines/image.ts';
import { kmsArn } from '../region/region.ts';
import { action, flag, integer, optional, text } from '../wire/action.ts';
import { badCombination, badValue, refuse } from '../wire/errors.ts';
import { isSqlEngine, resolveVersion } from './catalog.ts';
import { checkDatabaseName, checkPassword, checkUsername } from './credentials.ts';
import { describeInstance } from './instance.ts';
import { launch, launchInput } from './launch.ts';
import { findSnapshot } from './snapshot.ts';

const createInput = {
  ...launchInput,
  Engine: text,
  DBInstanceClass: text,
  AllocatedStorage: integer,
  MasterUsername: text,
  MasterUserPassword: text,
  ...optional({
    EngineVersion: text,
    DBName: text,
    MaxAllocatedStorage: integer,
    StorageEncrypted: flag,
    KmsKeyId: text,
    PreferredMaintenanceWindow: text,
    EnablePerformanceInsights: flag,
  }),
};

export const CreateDBInstance = action(createInput, (input, region) => {
  const { Engine, MasterUsername, MasterUserPassword, DBName, StorageEncrypted, KmsKeyId } = input;
  if (!isSqlEngine(Engine)) badValue(`Invalid DB engine: ${Engine}`);
  checkUsername(Engine, MasterUsername);
  checkPassword(Engine, MasterUserPassword);
  checkDatabaseName(Engine, DBName);
  if (KmsKeyId !== undefined && !StorageEncrypted) badCombination('KmsKeyId needs StorageEncrypted.');
  region.network.checkKmsKey(KmsKeyId, 'KMSKeyNotAccessibleFault');

  const instance = launch(region, {
    ...input,
    Engine,
    EngineVersion: resolveVersion(Engine, input.EngineVersion),
    StorageType: input.StorageType ?? (input.Iops === undefined ? 'gp3' : 'io1'),
    KmsKeyId: StorageEncrypted ? kmsArn(region, KmsKeyId ?? 'alias/aws/rds') : undefined,
    image: new Image({ username: MasterUsername, passwords: [MasterUserPassword], database: DBName }),
  });
  return { DBInstance: describeInstance(instance) };
});

const restoreInput = { ...launchInput, DBSnapshotIdentifier: text, ...optional({ Engine: text, DBName: text }) };

/** The network, the parameter group, Multi-AZ and deletion protection are not inherited: they fall to the defaults. */
export const RestoreDBInstanceFromDBSnapshot = action(restoreInput, (input, region) => {
  const { source, fields, life, image } = findSnapshot(region, input.DBSnapshotIdentifier);
  if (life.status !== 'available' || !image) {
    refuse('InvalidDBSnapshotState', `Cannot restore: snapshot ${fields.DBSnapshotIdentifier} is ${life.status}.`);
  }
  const {
    Engine = source.Engine,
    StorageType = source.StorageType,
    AllocatedStorage = source.AllocatedStorage,
  } = input;
  if (input.DBName !== undefined) badCombination(`DBName cannot be set when restoring ${source.Engine}.`);
  if (Engine !== source.Engine) badCombination(`A snapshot of ${source.Engine} cannot be restored as ${Engine}.`);
  if (AllocatedStorage < source.AllocatedStorage) {
    badCombination(`Invalid storage size: ${AllocatedStorage}. The snapshot has ${source.AllocatedStorage}.`);
  }

  const instance = launch(region, {
    DBInstanceClass: source.DBInstanceClass,
    BackupRetentionPeriod: source.BackupRetentionPeriod,
    PreferredBackupWindow: source.PreferredBackupWindow,
    Iops: StorageType.startsWith('io') ? source.Iops : undefined,
    ...input,
    Tags: input.Tags?.length ? input.Tags : source.TagList,
    Engine: source.Engine,
    EngineVersion: source.EngineVersion,
    KmsKeyId: source.KmsKeyId,
    StorageType,
    AllocatedStorage,
    image,
  });
  return { DBInstance: describeInstance(instance) };
});
