interface Meaning {
  /** Whether a person must act. Each such reason has an entry in the runbook. */
  stalls: boolean;
  meaning: string;
}

const stalls = (meaning: string): Meaning => ({ stalls: true, meaning });
const informs = (meaning: string): Meaning => ({ stalls: false, meaning });

/** Every reason that a condition of a DatabaseClaim, DatabaseClass, DatabaseSnapshot or DatabaseAccess can have. */
export const DATABASE_REASONS = {
  DatabaseMissing: stalls('The claim had a database, and AWS no longer has it'),
  DatabaseDropped: stalls("The server runs, but the claim's SQL database has been dropped"),
  DatabaseUnhealthy: stalls('AWS reports a status from which the database will not recover by itself'),
  FinalSnapshotExists: stalls(
    'A production claim was applied again after its database was deleted; choose whether to restore its final snapshot or start empty',
  ),
  FinalSnapshotImpossible: stalls('AWS cannot snapshot the database, so it is not deleted'),
  DeletionProtected: stalls('The claim was deleted while deletionProtection is true, so its database is kept'),
  NamespaceDeleted: stalls("The claim's namespace is being deleted, so its Secret is gone"),
  MoveRefused: stalls('The database of another claim cannot be moved to this one'),
  MovedAway: stalls("The claim's database has gone to another namespace, or has been adopted"),
  RollbackRefused: stalls('The copy for a rollback cannot be made, or the database to switch back to has been deleted'),
  NoLiveHolder: stalls('The Kubernetes cluster that manages the database does not seem to be running'),
  ReplicaUnhealthy: stalls('A read replica is broken or has been promoted; the database itself serves'),
  ReplicasNotOffered: stalls('This kind of database has no read replicas'),
  ReplicasRemain: stalls('The database has a replica that Chandler did not make, so it is not deleted'),
  RestoreRefused: stalls('The source of a restore does not exist, or is not compatible with this claim'),
  SnapshotMissing: stalls("A DatabaseSnapshot's snapshot is gone from AWS"),
  LoginRefused: stalls("The database refuses the Secret's login, and Chandler may not or cannot repair it"),
  ResetNeedsDowntime: stalls('A lost redis token can be replaced only with downtime'),
  VaultNotRestored: stalls(
    'The operator is connected to an empty or different Vault, not the one that holds the passwords',
  ),
  RecordDamaged: stalls("The claim's Vault record cannot be read"),
  WrongAccount: stalls("The operator's credentials are for a different AWS account than the database's"),

  NotOnSharedServer: stalls('The claim or its class asks for a setting that is not available on a shared server'),
  ServerMismatch: stalls("The class's shared server runs another engine, or cannot host databases"),
  StorageExceeded: stalls('A database on a shared server is larger than its storageGB'),
  HostsDatabases: stalls("A shared server's claim was deleted while it hosts databases"),
  CopyFailed: stalls('A branch or another copy could not be made, so it has no Secret'),
  NotShared: stalls("The database's owner has not shared it with this namespace"),
  AccessRefused: stalls('The login that a DatabaseAccess asks for cannot be created on this database'),

  DatabaseNotOurs: stalls("Someone else's database has the claim's AWS name"),
  DatabaseMismatch: stalls(
    'An earlier claim of this name left a database with another engine, environment, class or database name',
  ),
  AdoptionRefused: stalls('The database cannot be adopted'),
  SnapshotMismatch: stalls('A snapshot of another claim has this name'),
  NameConflict: stalls("Someone else's object has the name that is needed"),

  ClassNotFound: stalls("The claim's class does not exist"),
  ClassChanged: stalls(
    'The class has gained or lost aurora or server since the database was created, so it cannot be resized',
  ),
  NamespaceNotAllowed: stalls('The class does not allow claims from this namespace'),
  VersionNotAllowed: stalls('The class does not allow this version'),
  ExtensionNotAllowed: stalls('The class does not allow this extension'),
  ExtensionUnavailable: stalls('The server does not offer this extension'),
  ParameterNotAllowed: stalls('The class does not allow this parameter'),
  LaxerThanClass: stalls('The claim exceeds a limit of its class, or lacks a protection that the class requires'),
  QuotaExceeded: stalls("The namespace has used up the class's quota"),
  RegionNotSet: stalls('Neither the class nor the operator names a region'),
  AuthorityUnknown: stalls('The operator has no root CA certificate for databases in this region'),
  TooLarge: stalls('No ElastiCache node type has as much memory as storageGB asks for'),
  UpgradeImpossible: stalls('AWS offers no upgrade to this version'),
  NotOnAurora: stalls('A class with spec.aurora has a setting that Aurora clusters do not support'),
  InvalidWindows: stalls("A class's backup and maintenance windows overlap, or are too short"),
  InvalidSchedule: stalls("A class's snapshot schedule is invalid or never fires"),

  AwsRejected: stalls('AWS rejected the request as invalid'),
  ChangeFailed: stalls('AWS accepted a change, and then failed to make it'),
  AwsRefused: stalls('IAM denies the request, an AWS quota is full, or a resource that it needs does not exist'),
  InvalidAnnotation: stalls("One of Chandler's annotations is misspelt"),
  InvalidSecretTemplate: stalls('A key of spec.secret.template cannot be filled in'),
  InvalidChild: stalls('The API server refuses an object that the operator makes'),

  Provisioning: informs('The database is being created'),
  Provisioned: informs('The database matches the claim and its class'),
  DatabaseUnreachable: informs('The operator cannot connect to the database, and keeps trying'),
  Modifying: informs('A change is under way'),
  WaitingForMaintenanceWindow: informs('A change that causes downtime is waiting for the maintenance window'),
  WaitingForReplicas: informs('A read replica is being made, or is changed before its source'),
  WaitingForAws: informs('AWS is busy with the database'),
  StorageChangeTooSoon: informs('AWS does not allow another storage change so soon after the last one'),
  SnapshotBeforeUpgrade: informs('A snapshot is being taken before an upgrade'),
  ResettingPassword: informs('The master login is getting a new password'),
  RepairingLogin: informs("The Secret's login was refused, and is being repaired"),
  Moving: informs("Another claim's database is being moved to this one"),
  Moved: informs('The database has moved to a claim of another name, so this one can be deleted'),
  RollingBack: informs('The copy for a rollback is being restored, or the Secret is being switched'),
  Observing: informs('The claim has adopt.observeOnly, so it reports on the database and changes nothing'),
  Recovering: informs('A lost Vault record is being rebuilt'),
  TakingOver: informs('This Kubernetes cluster is taking over management of the database'),
  NotHolder: informs('Another Kubernetes cluster manages the database, so this one changes nothing'),
  Holder: informs('This Kubernetes cluster manages the database'),
  CreateInFlight: informs('A request to create the database got no reply, and AWS may still act on it'),
  DeleteInFlight: informs(
    'Chandler waits, because an unanswered request to delete a database or snapshot of this name may still reach AWS',
  ),
  Deleting: informs('The database or snapshot is being deleted'),
  Unavailable: informs('The database takes no connections for a moment, as during a reboot'),
  UnknownStatus: informs('AWS reports a status that this release does not know'),
  Healthy: informs('AWS reports nothing wrong'),
  NoDatabase: informs('The claim has no database'),
  DescribeFailed: informs('A call to describe the database in AWS failed, and is tried again'),
  AwsFailed: informs('A call to AWS failed, and is tried again'),
  VaultFailed: informs('A call to Vault failed, and is tried again'),

  WaitingForServer: informs('The shared server is not ready, or cannot be reached'),
  WaitingForBackup: informs(
    "A deleted claim's database will be dropped once a backup of its shared server has its latest data",
  ),
  Copying: informs('A worker is copying another database into this one'),
  Expired: informs('The branch or the login has reached its expiresAfter'),
  Granted: informs('The login works, and the Secret has it'),

  Idle: informs('No job is due'),
  Running: informs('A job is under way'),
  Waiting: informs('A job is due, but the database is not in a state to run it'),
  RotationQueued: informs("A rotation will start when the previous password's grace period ends"),
  JobFailed: informs('A rotation, a snapshot or a drill failed, and is tried again'),
  DrillFailed: informs('The last restore drill failed'),
  NoWorker: informs('No database-worker has picked up the job'),
  QueueUnavailable: informs('The Redis server for the job queue is not configured, or cannot be reached'),

  Accepted: informs('The class can be used'),
  WaitingForClaim: informs('The claim that this object refers to has no database yet'),
  Pending: informs('A worker has been asked to take the snapshot'),
  Creating: informs('AWS is taking the snapshot'),
  Available: informs('The snapshot can be restored'),
} satisfies Record<string, Meaning>;

export type DatabaseReason = keyof typeof DATABASE_REASONS;
