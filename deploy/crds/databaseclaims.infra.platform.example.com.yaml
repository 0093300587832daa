# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databaseclaims.infra.platform.example.com
spec:
  group: infra.platform.example.com
  names:
    kind: DatabaseClaim
    listKind: DatabaseClaimList
    plural: databaseclaims
    singular: databaseclaim
    shortNames:
      - dbclaim
    categories:
      - chandler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Engine
          type: string
          jsonPath: .spec.engine
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Synced")].reason
        - name: Jobs
          type: string
          jsonPath: .status.conditions[?(@.type=="JobsHealthy")].reason
        - name: Secret
          type: string
          jsonPath: .status.connectionSecretRef
        - name: Version
          type: string
          priority: 1
          jsonPath: .status.version
        - name: Endpoint
          type: string
          priority: 1
          jsonPath: .status.endpoint
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A request for a database, and for a Secret with its connection details and credentials.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 241
            spec:
              description: The desired state.
              type: object
              required:
                - engine
                - storageGB
                - environment
              properties:
                engine:
                  description: postgres and mysql run on RDS or Aurora, redis on ElastiCache.
                  type: string
                  enum:
                    - postgres
                    - mysql
                    - redis
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                storageGB:
                  description: The minimum storage; RDS gives at least 20. For redis it is the usable memory, which decides the node type.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 10000
                environment:
                  description: Chooses the built-in defaults. It also chooses the DatabaseClass, unless className is set.
                  type: string
                  enum:
                    - staging
                    - production
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                deletionProtection:
                  default: false
                  description: While this is true, deleting the claim does not delete the database.
                  type: boolean
                size:
                  description: The instance size, which the class maps to an instance class.
                  type: string
                  enum:
                    - small
                    - medium
                    - large
                version:
                  description: The minimum engine version, in quotes, such as "17" or "17.2".
                  type: string
                  maxLength: 16
                  pattern: ^[0-9]+(\.[0-9]+){0,2}$
                className:
                  description: The DatabaseClass to use; by default the one that has the environment's name.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                databaseName:
                  description: The SQL database to create; by default `app`.
                  type: string
                  maxLength: 63
                  pattern: ^[a-zA-Z][a-zA-Z0-9_]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                applyImmediately:
                  description: While true, changes that cause downtime start at once instead of in the maintenance window.
                  type: boolean
                adopt:
                  description: Takes over an existing database that is tagged for this claim.
                  type: object
                  required:
                    - identifier
                  properties:
                    identifier:
                      description: The RDS instance, Aurora cluster or ElastiCache replication group, in the class's account and region.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z](-?[a-z0-9])*$
                    passwordSecret:
                      description: A Secret in the claim's namespace whose key `password` holds the database's present password.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    resetPassword:
                      description: Allows Chandler to reset the master password if no known password works. Clients that use the old password are then locked out.
                      type: boolean
                    observeOnly:
                      description: While true, nothing is changed or deleted, and `status.wouldChange` lists what adopting would change.
                      type: boolean
                restoreFrom:
                  description: The backup or claim from which to restore a new database. It never overwrites an existing database.
                  type: object
                  properties:
                    snapshot:
                      description: The name of a DatabaseSnapshot. The object may have been deleted, if its snapshot was retained.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    claim:
                      description: The name of a claim to restore from its automated backups. A branch copies the claim's current data instead. Not available for redis.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    namespace:
                      description: The namespace of `claim`; by default this one. A claim in another namespace must allow `copy` in its `sharedWith`.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    restoredServer:
                      description: "For a database on a shared PostgresCluster: the name of a second PostgresCluster, restored from that server's backups, to copy the database from."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    time:
                      description: The moment to restore `claim` to; by default the latest.
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    finalSnapshotOf:
                      description: The name of a deleted claim whose final snapshot to restore. It may be this claim's own name.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    awsSnapshot:
                      description: The AWS name of a snapshot of any claim in this namespace, as listed in that claim's `status.restorable.snapshots`.
                      type: string
                      maxLength: 255
                      pattern: ^[-:a-zA-Z0-9.]+$
                  x-kubernetes-validations:
                    - rule: '[has(self.snapshot), has(self.claim), has(self.finalSnapshotOf), has(self.awsSnapshot)].exists_one(given, given)'
                      message: give exactly one of snapshot, claim, finalSnapshotOf and awsSnapshot
                    - rule: '!has(self.time) || has(self.claim)'
                      message: time goes with claim
                    - rule: '!has(self.__namespace__) || has(self.claim)'
                      message: namespace goes with claim
                    - rule: '!has(self.restoredServer) || has(self.finalSnapshotOf) || (has(self.claim) && !has(self.time))'
                      message: restoredServer goes with claim or finalSnapshotOf, and takes the place of time
                movedFrom:
                  description: Takes over another claim's database, with its password and backups.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      description: The claim that has the database, or had it when it was deleted.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    namespace:
                      description: That claim's namespace; by default this one. A claim in another namespace must allow the move with the annotation `move-to`.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                rollback:
                  description: Restores a copy of the database from an earlier time, and leaves the live one running. The copy has the Secret `<name>-rollback-credentials`.
                  type: object
                  properties:
                    time:
                      description: The point in time to restore. Not available for redis.
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    snapshot:
                      description: A DatabaseSnapshot, or the AWS name of a snapshot.
                      type: string
                      maxLength: 255
                      pattern: ^[-:a-zA-Z0-9.]+$
                    switch:
                      description: Set to true to point the claim's Secret at the copy, and to false to point it back.
                      type: boolean
                  x-kubernetes-validations:
                    - rule: has(self.time) != has(self.snapshot)
                      message: give either time or snapshot
                    - rule: self == oldSelf || !(has(self.switch) && self.switch && has(oldSelf.switch) && oldSelf.switch)
                      message: switch is still true from the earlier rollback, and would move the application to the new copy unchecked; leave switch out of this change, and set it again afterwards
                rotation:
                  description: Rotates the Secret's password on a schedule, which may be stricter than the class's but not laxer.
                  type: object
                  properties:
                    every:
                      description: How often the credential in the Secret is replaced, such as 30d.
                      type: string
                      pattern: ^[1-9][0-9]{0,5}[smhd]$
                    grace:
                      description: How long the previous credential works once the Secret has changed; by default 1h.
                      type: string
                      pattern: ^[1-9][0-9]{0,5}[smhd]$
                readReplicas:
                  description: The number of read replicas. Whenever this is set, even to 0, the Secret has `reader-` keys.
                  type: integer
                  format: int64
                  minimum: 0
                  maximum: 15
                sharedWith:
                  description: What other namespaces may do with the database. Removing an entry revokes that namespace's logins.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required:
                      - namespace
                      - allow
                    properties:
                      namespace:
                        description: The namespace to share the database with.
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      allow:
                        description: The DatabaseAccess levels that the namespace may request; each includes the lower ones. `copy` lets it create branches.
                        type: array
                        maxItems: 4
                        items:
                          type: string
                          enum:
                            - read-only
                            - read-write
                            - owner
                            - copy
                        x-kubernetes-list-type: set
                      maskingSql:
                        description: SQL that masks private data in each copy that this namespace makes, before the copy gets a Secret. To mask copies in the database's own namespace, add an entry for that namespace.
                        type: string
                        minLength: 1
                        maxLength: 65536
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - namespace
                expiresAfter:
                  description: Makes a branch expire this long after the claim was created, such as 3d.
                  type: string
                  pattern: ^[1-9][0-9]{0,5}[smhd]$
                secret:
                  description: Labels, annotations and extra keys for the Secret.
                  type: object
                  properties:
                    labels:
                      description: Labels for the Secret.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches("^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"))
                          message: keys must match ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        - rule: self.all(key, size(key) <= 253)
                          message: keys must have at most 253 characters
                        - rule: self.all(key, key != 'app.kubernetes.io/managed-by' && !key.contains('platform.example.com/'))
                          message: app.kubernetes.io/managed-by and the keys under platform.example.com are set by Chandler
                      maxProperties: 16
                    annotations:
                      description: Annotations for the Secret, such as the one that Reloader looks for.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 2048
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches("^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"))
                          message: keys must match ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        - rule: self.all(key, size(key) <= 253)
                          message: keys must have at most 253 characters
                        - rule: self.all(key, key != 'app.kubernetes.io/managed-by' && !key.contains('platform.example.com/'))
                          message: app.kubernetes.io/managed-by and the keys under platform.example.com are set by Chandler
                      maxProperties: 16
                    template:
                      description: Extra keys for the Secret. Their values can refer to its standard keys, as in `{{ password }}`.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 4096
                      x-kubernetes-validations:
                        - rule: self.all(key, key.matches("^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"))
                          message: keys must match ^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                        - rule: self.all(key, size(key) <= 253)
                          message: keys must have at most 253 characters
                        - rule: "['type', 'host', 'port', 'username', 'password', 'database', 'uri', 'jdbc-url', 'ca.crt'].all(key, !(key in self))"
                          message: type, host, port, username, password, database, uri, jdbc-url, ca.crt are set by Chandler; choose another key
                      maxProperties: 16
                tags:
                  description: AWS tags for the database. If the class sets the same key, the class's value wins.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 256
                  x-kubernetes-validations:
                    - rule: self.all(key, size(key) >= 1)
                      message: keys must have at least 1 characters
                    - rule: self.all(key, size(key) <= 128)
                      message: keys must have at most 128 characters
                    - rule: size(self) <= 20
                      message: at most 20 tags, to leave room for the ownership tags
                    - rule: self.all(key, !key.startsWith('infra.platform.example.com/'))
                      message: keys that start with infra.platform.example.com/ are the operator's own
                parameters:
                  description: Engine parameters that the class allows, with values in quotes. A change to a SQL database needs a reboot, by default in the maintenance window.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 2048
                  maxProperties: 100
                extensions:
                  description: PostgreSQL extensions to create, which the class must allow. Removing one from the list does not drop it.
                  type: array
                  maxItems: 128
                  items:
                    type: string
                    maxLength: 63
                    pattern: ^[a-z0-9][-a-z0-9_]*$
                  x-kubernetes-list-type: set
              x-kubernetes-validations:
                - rule: self.engine != 'redis' || !has(self.size)
                  message: size does not apply to redis, where storageGB picks the node type
                - rule: self.engine != 'redis' || !has(self.databaseName)
                  message: databaseName does not apply to redis
                - rule: self.engine != 'redis' || !has(self.readReplicas)
                  message: readReplicas does not apply to redis
                - rule: self.engine == 'postgres' || !has(self.extensions)
                  message: extensions apply only to postgres
                - rule: '!has(self.adopt) || !has(self.movedFrom) || !has(self.adopt.observeOnly) || !self.adopt.observeOnly'
                  message: a claim that only observes has nothing to move
                - rule: self.engine != 'redis' || !has(self.rollback) || !has(self.rollback.time)
                  message: redis has no point-in-time restore; roll back to a snapshot
                - rule: self.engine != 'redis' || !has(self.sharedWith)
                  message: sharedWith does not apply to redis
                - rule: '!has(self.expiresAfter) || (has(self.restoreFrom) && has(self.restoreFrom.claim))'
                  message: only a branch can expire; give restoreFrom.claim, or remove expiresAfter
                - rule: "!has(self.expiresAfter) || (self.environment != 'production' && !(has(self.deletionProtection) && self.deletionProtection))"
                  message: a claim that is protected or for production cannot expire
                - rule: '!has(self.adopt) || !has(self.restoreFrom)'
                  message: give adopt or restoreFrom, not both
                - rule: self.engine != 'redis' || !has(self.restoreFrom) || !has(self.restoreFrom.claim)
                  message: redis has no point-in-time restore; restore from a snapshot
                - rule: has(self.className) == has(oldSelf.className)
                  message: is immutable, so it cannot be added or removed
                  fieldPath: .className
                - rule: has(self.databaseName) == has(oldSelf.databaseName)
                  message: is immutable, so it cannot be added or removed
                  fieldPath: .databaseName
            status:
              description: What the controller last observed.
              type: object
              properties:
                phase:
                  description: A summary of the conditions.
                  type: string
                  enum:
                    - Provisioning
                    - Ready
                    - Failed
                    - Deleting
                connectionSecretRef:
                  description: The name of the Secret with the connection details and credentials.
                  type: string
                secretLogin:
                  description: Whether the Secret has the application login or the master login.
                  type: string
                  enum:
                    - application
                    - master
                lastProvisionedAt:
                  description: When this claim got its present database.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                location:
                  description: Where the database is, copied from its Vault record once it has become available. On a shared server, `region` names the server.
                  type: object
                  required:
                    - region
                    - identifier
                  properties:
                    backend:
                      type: string
                    region:
                      type: string
                    roleArn:
                      type: string
                    identifier:
                      type: string
                endpoint:
                  description: The host and port.
                  type: string
                arn:
                  description: The database's ARN.
                  type: string
                awsStatus:
                  description: The status that AWS reports, such as `available` or `stopped`.
                  type: string
                version:
                  description: The engine version that is running.
                  type: string
                instanceClass:
                  description: The instance class or node type that is running.
                  type: string
                storageGB:
                  description: The actual storage or, for redis, usable memory.
                  type: number
                writer:
                  description: The instance of an Aurora cluster that takes the writes.
                  type: string
                pausesWhenIdle:
                  description: True for a cluster that scales to zero. Any connection wakes it, so Chandler does not check its login.
                  type: boolean
                readerEndpoint:
                  description: The host and port in the Secret's `reader-` keys.
                  type: string
                readReplicas:
                  description: Each read replica, or reader of an Aurora cluster, by the name of its instance in AWS.
                  type: array
                  items:
                    type: object
                    required:
                      - identifier
                      - state
                    properties:
                      identifier:
                        type: string
                      state:
                        type: string
                        enum:
                          - Creating
                          - Serving
                          - Broken
                parameterGroup:
                  description: The parameter group that is attached.
                  type: string
                rebootPending:
                  description: True while the parameter group needs a reboot to take effect.
                  type: boolean
                backupRegions:
                  description: The other regions to which its backups are copied.
                  type: array
                  items:
                    type: string
                pendingMaintenance:
                  description: Work that AWS wants to do on the database, such as patching its system.
                  type: array
                  items:
                    type: object
                    required:
                      - action
                    properties:
                      action:
                        type: string
                      description:
                        type: string
                      dueAt:
                        description: When AWS will apply it automatically, if it has set a date.
                        type: string
                        format: date-time
                        pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                pendingChanges:
                  description: Changes that AWS has accepted but not yet made.
                  type: array
                  items:
                    type: string
                pending:
                  description: The same changes, by setting.
                  type: object
                  properties:
                    instanceClass:
                      type: string
                    version:
                      type: string
                    storageGB:
                      type: number
                    multiAZ:
                      type: boolean
                    backupRetentionDays:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    storageType:
                      type: string
                    iops:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    throughputMiB:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    certificateAuthority:
                      type: string
                consentToken:
                  description: The value to give the annotation `start-empty` or `restore`, to confirm that choice.
                  type: string
                appliedRestore:
                  description: The `restoreFrom` that has already been used. It is not used again unless you confirm that with the annotation `restore`.
                  type: string
                secretRevision:
                  description: Changes when the Secret gets a new credential or endpoint.
                  type: string
                operation:
                  description: The jobs that workers have been asked to run for this claim.
                  type: string
                rotation:
                  description: When the password was last rotated, when it will be next, and when the previous password stops working.
                  type: object
                  properties:
                    lastAt:
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    nextAt:
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    previousEndsAt:
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    previousNeededBy:
                      description: The Websites whose Pods still use the previous password. It keeps working for them, but no later than `previousEndsAt`.
                      type: array
                      items:
                        type: string
                    leakAnswered:
                      description: The last value of the annotation `leaked` that Chandler has acted on.
                      type: string
                lastDrill:
                  description: The last restore drill, and how long its restore, login and check took.
                  type: object
                  required:
                    - passed
                    - seconds
                    - message
                  properties:
                    at:
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    passed:
                      type: boolean
                    seconds:
                      type: number
                    message:
                      type: string
                restorable:
                  description: The backups that `rollback` and `restoreFrom` can restore.
                  type: object
                  properties:
                    days:
                      description: How many days back a point-in-time restore can go. The latest restorable time is about five minutes ago.
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    notBefore:
                      description: When the backups of the present database begin.
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    snapshots:
                      description: The AWS names of the newest snapshots that Chandler has taken.
                      type: array
                      items:
                        type: string
                rollback:
                  description: The state of the copy that `spec.rollback` asks for.
                  type: object
                  required:
                    - phase
                  properties:
                    phase:
                      description: '`Serving` means that the Secret points to the copy. `Ignored` means that `spec.rollback` was set before this database existed, or that the database is on a shared server.'
                      type: string
                      enum:
                        - Restoring
                        - Ready
                        - Serving
                        - Ignored
                    connectionSecretRef:
                      description: The name of the Secret with the copy's credentials.
                      type: string
                otherDatabases:
                  description: Databases that a rollback has created or replaced, and replicas that are being removed. AWS bills them until they are deleted.
                  type: array
                  items:
                    type: object
                    required:
                      - identifier
                    properties:
                      identifier:
                        type: string
                      deleteAt:
                        type: string
                        format: date-time
                        pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                movedTo:
                  description: The claim to which the database has moved. Deleting this claim no longer affects the database.
                  type: object
                  required:
                    - namespace
                    - name
                  properties:
                    namespace:
                      type: string
                    name:
                      type: string
                shared:
                  description: Present if the database is on a shared server.
                  type: object
                  required:
                    - server
                  properties:
                    server:
                      description: The server, as kind/namespace/name.
                      type: string
                    usedBytes:
                      description: The size of the database in bytes, rounded to two significant digits.
                      type: number
                    connections:
                      description: How many connections the database had when it was last checked.
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    connectionLimit:
                      description: The connection limit of its login.
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                copy:
                  description: Present if the database was created by copying another, with a dump and restore.
                  type: object
                  required:
                    - phase
                  properties:
                    phase:
                      description: The claim has no Secret until this is `Done`.
                      type: string
                      enum:
                        - Copying
                        - Done
                    copiedBytes:
                      description: How much of the dump has been loaded.
                      type: number
                    branch:
                      description: True for a copy of a live database on a shared server.
                      type: boolean
                expiresAt:
                  description: When the branch expires.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                rollbackAffects:
                  description: If this claim is a shared server and has `spec.rollback`, the hosted claims whose databases are rolled back with it. At most 200 are listed.
                  type: array
                  items:
                    type: string
                wouldChange:
                  description: What adopting the observed database would change.
                  type: array
                  items:
                    type: string
                syncedRevision:
                  description: The generations of the claim and its class when the database last matched them.
                  type: string
                observedGeneration:
                  default: -1
                  description: The metadata.generation that this status describes; -1 until a controller has seen the object.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                conditions:
                  description: The state of the object, one entry for each type.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                        minLength: 1
                        maxLength: 316
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                          - Unknown
                      reason:
                        description: Why, as one CamelCase word for programs.
                        type: string
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        description: Why, for people.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        description: When the status last changed.
                        type: string
                        format: date-time
                      observedGeneration:
                        description: The metadata.generation for which the condition was set.
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
              default:
                observedGeneration: -1
