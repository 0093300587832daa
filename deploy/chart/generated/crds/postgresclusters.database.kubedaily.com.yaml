# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresclusters.database.kubedaily.com
spec:
  group: database.kubedaily.com
  names:
    kind: PostgresCluster
    listKind: PostgresClusterList
    plural: postgresclusters
    singular: postgrescluster
    shortNames:
      - pg
    categories:
      - chandler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Replicas
          type: integer
          jsonPath: .spec.replicas
        - name: Healthy
          type: integer
          jsonPath: .status.healthyReplicas
        - name: Primary
          type: string
          jsonPath: .status.primary
        - name: Version
          type: string
          jsonPath: .status.version
        - name: Backup
          type: date
          jsonPath: .status.lastBackupAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: PostgreSQL in the cluster, replicated, with automatic failover and continuous backups.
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
                  maxLength: 39
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
            spec:
              description: The desired state.
              type: object
              required:
                - replicas
                - storage
              properties:
                replicas:
                  description: How many PostgreSQL servers (members) to run, including the primary.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 9
                storage:
                  description: The minimum size of each member's volume, such as 100Gi. Volumes never shrink.
                  type: string
                  maxLength: 16
                  pattern: ^([1-9][0-9]{0,5}(\.[0-9]{1,3})?|0\.[1-9][0-9]{0,2})[MGT]i?$
                version:
                  default: '16'
                  description: The PostgreSQL version, 16 or 17. A minor version, such as 16.1, is a minimum. Raising the major version upgrades the data in place.
                  type: string
                  maxLength: 5
                  pattern: ^1[67](\.[0-9]{1,2})?$
                image:
                  description: Pins a build of Chandler's database image. By default, the operator chooses the image for the major version.
                  type: string
                  maxLength: 512
                  pattern: ^[!-~]+$
                imagePullSecrets:
                  description: Secrets with which to log in to the registry.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        description: Its name, in the same namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                replication:
                  default: synchronous
                  description: 'Whether a commit waits for a standby: always (`synchronous`), only while one is available (`synchronous-if-possible`), or never (`asynchronous`).'
                  type: string
                  enum:
                    - synchronous
                    - synchronous-if-possible
                    - asynchronous
                storageClassName:
                  description: The StorageClass of all its volumes. By default, the Kubernetes cluster's default StorageClass.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable once set
                resources:
                  description: The requests and limits of PostgreSQL's container.
                  type: object
                  properties:
                    requests:
                      description: What is reserved for each Pod.
                      type: object
                      properties:
                        cpu:
                          description: Cores, such as 1 or 250m.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        memory:
                          description: Memory, such as 128Mi.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        ephemeral-storage:
                          description: Scratch space, such as 1Gi.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                    limits:
                      description: The most that each Pod may use.
                      type: object
                      properties:
                        cpu:
                          description: Cores, such as 1 or 250m.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        memory:
                          description: Memory, such as 128Mi.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        ephemeral-storage:
                          description: Scratch space, such as 1Gi.
                          minimum: 0
                          maximum: 9007199254740991
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][0-9]{1,2})?$
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                parameters:
                  description: PostgreSQL parameters, such as max_connections, in lower case.
                  type: object
                  additionalProperties:
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                    maxLength: 1024
                    pattern: ^[ -~]*$
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^[a-z][a-z0-9_.]*$"))
                      message: keys must match ^[a-z][a-z0-9_.]*$
                    - rule: self.all(key, size(key) <= 63)
                      message: keys must have at most 63 characters
                    - rule: self.all(name, !name.matches('^(archive_(mode|command|library|cleanup_command)|restore_command|recovery_.*|primary_.*|hot_standby|fsync|full_page_writes|wal_level|wal_log_hints|synchronous_.*|max_slot_wal_keep_size|ssl.*|password_encryption|port|listen_addresses|unix_socket_.*|cluster_name|update_process_title|.*_file|data_directory|include.*)$'))
                      message: parameters that govern durability, replication, archiving, TLS, addresses or files are set by the operator
                  maxProperties: 100
                nodeSelector:
                  description: The labels of the nodes on which all its Pods run.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^([a-z0-9][-.a-z0-9]*\\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$"))
                      message: keys must match ^([a-z0-9][-.a-z0-9]*\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                    - rule: self.all(key, size(key) <= 317)
                      message: keys must have at most 317 characters
                  maxProperties: 20
                tolerations:
                  description: The taints that all its Pods tolerate.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    properties:
                      key:
                        description: The taint's key. Without one, Exists tolerates every taint.
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9][-.a-z0-9]*\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                      operator:
                        description: By default, Equal.
                        type: string
                        enum:
                          - Equal
                          - Exists
                      value:
                        description: The taint's value, for Equal.
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                      effect:
                        description: By default, any.
                        type: string
                        enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                      tolerationSeconds:
                        description: How long a Pod stays after a NoExecute taint.
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                priorityClassName:
                  description: The PriorityClass of all its Pods.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                spread:
                  description: With `nodes` or `zones`, no two members may run on one node or in one zone. By default, that is only a preference.
                  type: string
                  enum:
                    - preferred
                    - nodes
                    - zones
                networkPolicy:
                  description: Creates a NetworkPolicy that admits only the client Pods named here.
                  type: object
                  properties:
                    from:
                      description: The Pods that may connect to PostgreSQL. By default, those of the cluster's namespace.
                      type: array
                      maxItems: 50
                      items:
                        type: object
                        properties:
                          namespace:
                            description: Their namespace. By default, the cluster's.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          podLabels:
                            description: Their labels. By default, every Pod of the namespace.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                            x-kubernetes-validations:
                              - rule: self.all(key, key.matches("^([a-z0-9][-.a-z0-9]*\\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$"))
                                message: keys must match ^([a-z0-9][-.a-z0-9]*\/)?[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                              - rule: self.all(key, size(key) <= 317)
                                message: keys must have at most 317 characters
                            maxProperties: 20
                pooler:
                  description: Puts PgBouncer between the application's Secret and the primary.
                  type: object
                  properties:
                    replicas:
                      default: 2
                      description: How many PgBouncer Pods to run.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 9
                    poolSize:
                      default: 20
                      description: The maximum number of connections from each PgBouncer Pod to one database.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 1000
                    maxClients:
                      default: 1000
                      description: The maximum number of client connections to each PgBouncer Pod.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 20000
                rotation:
                  description: Replaces the password in the application's Secret on a schedule.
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
                extensions:
                  description: Extensions to create in the database `app`, such as vector. Removing one from the list does not drop it.
                  type: array
                  maxItems: 128
                  items:
                    type: string
                    maxLength: 63
                    pattern: ^[a-z0-9][-a-z0-9_]*$
                  x-kubernetes-list-type: set
                logicalSlots:
                  description: Logical replication slots for the database `app`, which are kept on every member.
                  type: array
                  maxItems: 8
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        description: The slot's name.
                        type: string
                        maxLength: 63
                        pattern: ^[a-z][a-z0-9_]*$
                      plugin:
                        description: Its output plugin; by default pgoutput.
                        type: string
                        enum:
                          - pgoutput
                          - test_decoding
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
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
                backups:
                  default: {}
                  description: When base backups are taken, how many are kept, and where.
                  type: object
                  properties:
                    schedule:
                      description: A five-field cron expression for full backups, in UTC. By default once a day, at a time derived from the cluster's name.
                      type: string
                      maxLength: 100
                      pattern: ^[-0-9*,/]+( [-0-9A-Za-z*,/]+){4}$
                    differentialSchedule:
                      description: When to back up only the files changed since the last full backup.
                      type: string
                      maxLength: 100
                      pattern: ^[-0-9*,/]+( [-0-9A-Za-z*,/]+){4}$
                    retention:
                      default: 7
                      description: How many full backups are kept, with the WAL and the differential backups since the oldest.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 365
                    storage:
                      description: The minimum size of the backup volume; by default twice spec.storage. It grows as needed to hold the retained backups.
                      type: string
                      maxLength: 16
                      pattern: ^([1-9][0-9]{0,5}(\.[0-9]{1,3})?|0\.[1-9][0-9]{0,2})[MGT]i?$
                    s3:
                      description: Keeps the backups in a bucket instead of a volume.
                      type: object
                      required:
                        - endpoint
                        - region
                        - bucket
                      properties:
                        endpoint:
                          description: The S3 endpoint, such as https://s3.eu-west-1.amazonaws.com.
                          type: string
                          maxLength: 253
                          pattern: ^https:\/\/[a-z0-9][-.a-z0-9]*(:[0-9]{1,5})?$
                        region:
                          description: The bucket's region.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9][-.a-z0-9]*$
                        bucket:
                          description: A bucket that exists. The backups go under chandler/<namespace>/<name>.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9][-.a-z0-9]*$
                        secretName:
                          description: A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        roleArn:
                          description: Instead of keys, an IAM role that trusts the ServiceAccount <name>-backups.
                          type: string
                          maxLength: 600
                          pattern: ^arn:aws:iam::[0-9]{12}:role\/[-+=,.@_/A-Za-z0-9]+$
                        ca:
                          description: The CA certificate of the endpoint in PEM format, if it is not signed by a public CA.
                          type: string
                          maxLength: 16384
                      x-kubernetes-validations:
                        - rule: has(self.secretName) != has(self.roleArn)
                          message: give exactly one of secretName and roleArn
                restoreFrom:
                  description: Starts a new cluster from another's backups instead of empty.
                  type: object
                  required:
                    - cluster
                  properties:
                    cluster:
                      description: The PostgresCluster in this namespace to restore from. It may have been deleted, and may have the same name as this one.
                      type: string
                      maxLength: 39
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    time:
                      description: The point in time to restore. By default, the end of the WAL archive.
                      type: string
                      format: date-time
                      pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    archive:
                      description: The source's `status.archive`, if several clusters have had its name. By default, the archive with the newest backup before `time`.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9][-.a-z0-9]*$
                    allowIncomplete:
                      description: Allows the restore even if the source's last commits never reached the archive. Those commits are then missing.
                      type: boolean
                    s3:
                      description: Where its backups are, if it never ran in this Kubernetes cluster.
                      type: object
                      required:
                        - endpoint
                        - region
                        - bucket
                      properties:
                        endpoint:
                          description: The S3 endpoint, such as https://s3.eu-west-1.amazonaws.com.
                          type: string
                          maxLength: 253
                          pattern: ^https:\/\/[a-z0-9][-.a-z0-9]*(:[0-9]{1,5})?$
                        region:
                          description: The bucket's region.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9][-.a-z0-9]*$
                        bucket:
                          description: A bucket that exists. The backups go under chandler/<namespace>/<name>.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9][-.a-z0-9]*$
                        secretName:
                          description: A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        roleArn:
                          description: Instead of keys, an IAM role that trusts the ServiceAccount <name>-backups.
                          type: string
                          maxLength: 600
                          pattern: ^arn:aws:iam::[0-9]{12}:role\/[-+=,.@_/A-Za-z0-9]+$
                        ca:
                          description: The CA certificate of the endpoint in PEM format, if it is not signed by a public CA.
                          type: string
                          maxLength: 16384
                      x-kubernetes-validations:
                        - rule: has(self.secretName) != has(self.roleArn)
                          message: give exactly one of secretName and roleArn
                importFrom:
                  description: Starts a new cluster with a copy of any PostgreSQL database.
                  type: object
                  required:
                    - secretName
                  properties:
                    secretName:
                      description: A Secret with the keys host, username, password and database, and optionally port and ca.crt. A DatabaseClaim's Secret has them.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
            status:
              description: What the controller last observed.
              type: object
              properties:
                phase:
                  description: A summary of the state. `Running` means that the cluster accepts writes.
                  type: string
                  enum:
                    - Creating
                    - Restoring
                    - Running
                    - Unavailable
                healthyReplicas:
                  description: How many members are healthy, the primary included.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                primary:
                  description: The member that is primary.
                  type: string
                version:
                  description: The version that the primary really runs.
                  type: string
                major:
                  description: The major version of the data on the volumes.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                members:
                  description: Each member.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - role
                      - healthy
                      - state
                    properties:
                      name:
                        description: Its Pod.
                        type: string
                      role:
                        description: A synchronous standby has every acknowledged commit.
                        type: string
                        enum:
                          - primary
                          - synchronous-standby
                          - standby
                      healthy:
                        description: Whether it serves as the primary, or streams from it.
                        type: boolean
                      state:
                        description: Its state as Patroni reports it, or else its Pod's state.
                        type: string
                      lagMB:
                        description: Its replication lag, in whole MiB of WAL.
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                archive:
                  description: The name under which this database keeps its backups and WAL.
                  type: string
                lastBackupAt:
                  description: When the last good base backup ended.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                restorableFrom:
                  description: The earliest restorable time, which is when the oldest retained base backup finished.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                connectionSecretRef:
                  description: The Secret with the application's login.
                  type: string
                secretRevision:
                  description: Changes when the Secret gets a new password, authority or host.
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
                    requestAnswered:
                      description: The last value of the annotation `rotate` that was acted on.
                      type: string
                    leakAnswered:
                      description: The last value of the annotation `leaked` that was acted on.
                      type: string
                extensions:
                  description: The extensions in the spec that have been created.
                  type: array
                  items:
                    type: string
                hostedDatabases:
                  description: How many claims' databases it hosts as a shared server.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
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
          x-kubernetes-validations:
            - rule: int(self.spec.version.split('.')[0]) >= int(oldSelf.spec.version.split('.')[0]) || (has(oldSelf.status) && has(oldSelf.status.major) && int(self.spec.version.split('.')[0]) >= oldSelf.status.major)
              message: the major version cannot change to a lower one; restore a backup from before the upgrade instead
              fieldPath: .spec.version
            - rule: '!has(self.spec.importFrom) || !has(self.spec.restoreFrom)'
              message: give importFrom or restoreFrom, not both
              fieldPath: .spec.importFrom
