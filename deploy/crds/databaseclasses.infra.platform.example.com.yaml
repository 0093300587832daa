# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databaseclasses.infra.platform.example.com
spec:
  group: infra.platform.example.com
  names:
    kind: DatabaseClass
    listKind: DatabaseClassList
    plural: databaseclasses
    singular: databaseclass
    shortNames:
      - dbclass
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Deletion
          type: string
          jsonPath: .spec.deletionPolicy
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: "The platform team's policy for a group of databases: where they live, how they are set up, who gets them."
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
            spec:
              description: The desired state.
              type: object
              properties:
                region:
                  description: The AWS region of new databases; by default the operator's own.
                  type: string
                  pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                roleArn:
                  description: An IAM role to assume, for databases in another account; by default the operator's own credentials.
                  type: string
                  pattern: ^arn:aws[a-z-]*:iam::[0-9]{12}:role\/[A-Za-z0-9+=,.@_/-]+$
                server:
                  description: A shared server on which each new claim gets a database, instead of getting its own AWS instance.
                  type: object
                  required:
                    - namespace
                    - name
                  properties:
                    kind:
                      description: The kind of the object that is named; by default DatabaseClaim.
                      type: string
                      enum:
                        - DatabaseClaim
                        - PostgresCluster
                    namespace:
                      description: Its namespace.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    name:
                      description: Its name.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    connectionLimit:
                      description: The connection limit of each claim's login; by default 20. A DatabaseAccess gets a quarter of it.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 10000
                    waitForBackup:
                      description: If false, a deleted claim's database is dropped without waiting for a backup of the server that has its latest data.
                      type: boolean
                subnetGroup:
                  description: The subnet group of new databases, for RDS and ElastiCache alike.
                  type: string
                  minLength: 1
                  maxLength: 255
                securityGroups:
                  description: The ids of VPC security groups.
                  type: array
                  minItems: 1
                  maxItems: 16
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                  x-kubernetes-list-type: set
                kmsKey:
                  description: The KMS key of new databases; by default AWS's own.
                  type: string
                  minLength: 1
                  maxLength: 2048
                instanceClasses:
                  description: The RDS instance class for each size.
                  type: object
                  properties:
                    small:
                      type: string
                      pattern: ^db\.[a-z0-9.-]+$
                    medium:
                      type: string
                      pattern: ^db\.[a-z0-9.-]+$
                    large:
                      type: string
                      pattern: ^db\.[a-z0-9.-]+$
                aurora:
                  description: Creates new postgres and mysql databases as Aurora clusters. Existing databases are not converted.
                  type: object
                  properties:
                    serverless:
                      description: Uses Aurora Serverless v2, instead of instances of the claim's size.
                      type: object
                      required:
                        - minACU
                        - maxACU
                      properties:
                        minACU:
                          description: The minimum capacity in Aurora capacity units, in steps of 0.5. With 0, a cluster pauses after five idle minutes.
                          type: number
                          minimum: 0
                          maximum: 256
                        maxACU:
                          description: The maximum capacity in Aurora capacity units, each of which has about 2 GiB of memory.
                          type: number
                          minimum: 1
                          maximum: 256
                      x-kubernetes-validations:
                        - rule: self.minACU <= self.maxACU
                          message: minACU must not exceed maxACU
                defaultSize:
                  description: The size of a claim that does not set one.
                  type: string
                  enum:
                    - small
                    - medium
                    - large
                engines:
                  description: Settings for each engine.
                  type: object
                  properties:
                    postgres:
                      type: object
                      properties:
                        versions:
                          description: The versions allowed; "17" allows every 17.x. The first is the default for new databases.
                          type: array
                          minItems: 1
                          maxItems: 32
                          items:
                            type: string
                            maxLength: 16
                            pattern: ^[0-9]+(\.[0-9]+){0,2}$
                        parameters:
                          description: Engine parameters, with values in quotes. Chandler makes the parameter group.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 2048
                          maxProperties: 100
                        allowedParameters:
                          description: The parameters that a claim may set, overriding the class's values; by default common ones for logging and timeouts.
                          type: array
                          maxItems: 128
                          items:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9_.]*$
                          x-kubernetes-list-type: set
                        parameterGroup:
                          description: A parameter group of your own, in place of Chandler's.
                          type: string
                          minLength: 1
                          maxLength: 255
                        parameterGroups:
                          description: Your own parameter group for each major version, such as "17". It overrides parameterGroup.
                          type: object
                          additionalProperties:
                            type: string
                            minLength: 1
                            maxLength: 255
                        logExports:
                          description: The logs to send to CloudWatch Logs.
                          type: array
                          maxItems: 3
                          items:
                            type: string
                            enum:
                              - postgresql
                              - upgrade
                              - iam-db-auth-error
                          x-kubernetes-list-type: set
                      x-kubernetes-validations:
                        - rule: '!has(self.parameters) || (!has(self.parameterGroup) && !has(self.parameterGroups))'
                          message: give parameters or a parameter group of your own, not both
                    mysql:
                      type: object
                      properties:
                        versions:
                          description: The versions allowed; "17" allows every 17.x. The first is the default for new databases.
                          type: array
                          minItems: 1
                          maxItems: 32
                          items:
                            type: string
                            maxLength: 16
                            pattern: ^[0-9]+(\.[0-9]+){0,2}$
                        parameters:
                          description: Engine parameters, with values in quotes. Chandler makes the parameter group.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 2048
                          maxProperties: 100
                        allowedParameters:
                          description: The parameters that a claim may set, overriding the class's values; by default common ones for logging and timeouts.
                          type: array
                          maxItems: 128
                          items:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9_.]*$
                          x-kubernetes-list-type: set
                        parameterGroup:
                          description: A parameter group of your own, in place of Chandler's.
                          type: string
                          minLength: 1
                          maxLength: 255
                        parameterGroups:
                          description: Your own parameter group for each major version, such as "17". It overrides parameterGroup.
                          type: object
                          additionalProperties:
                            type: string
                            minLength: 1
                            maxLength: 255
                        logExports:
                          description: The logs to send to CloudWatch Logs.
                          type: array
                          maxItems: 4
                          items:
                            type: string
                            enum:
                              - error
                              - general
                              - slowquery
                              - iam-db-auth-error
                          x-kubernetes-list-type: set
                      x-kubernetes-validations:
                        - rule: '!has(self.parameters) || (!has(self.parameterGroup) && !has(self.parameterGroups))'
                          message: give parameters or a parameter group of your own, not both
                    redis:
                      type: object
                      properties:
                        versions:
                          description: The versions allowed; "17" allows every 17.x. The first is the default for new databases.
                          type: array
                          minItems: 1
                          maxItems: 32
                          items:
                            type: string
                            maxLength: 16
                            pattern: ^[0-9]+(\.[0-9]+){0,2}$
                        parameters:
                          description: Engine parameters, with values in quotes. Chandler makes the parameter group.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 2048
                          maxProperties: 100
                        allowedParameters:
                          description: The parameters that a claim may set, overriding the class's values; by default common ones for logging and timeouts.
                          type: array
                          maxItems: 128
                          items:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9_.]*$
                          x-kubernetes-list-type: set
                        parameterGroup:
                          description: A parameter group of your own, in place of Chandler's.
                          type: string
                          minLength: 1
                          maxLength: 255
                        parameterGroups:
                          description: Your own parameter group for each major version, such as "17". It overrides parameterGroup.
                          type: object
                          additionalProperties:
                            type: string
                            minLength: 1
                            maxLength: 255
                        valkey:
                          description: Runs Valkey, whose versions begin at 7.2. Existing groups are upgraded to it, and there is no way back.
                          type: boolean
                      x-kubernetes-validations:
                        - rule: '!has(self.parameters) || (!has(self.parameterGroup) && !has(self.parameterGroups))'
                          message: give parameters or a parameter group of your own, not both
                        - rule: "!has(self.valkey) || !self.valkey || !has(self.versions) || !self.versions[0].matches('^([0-6]|7[.][01])([.]|$)')"
                          message: with valkey, the first of versions must be 7.2 or later
                multiAZ:
                  description: Whether each database has a standby in another Availability Zone, with automatic failover.
                  type: boolean
                backups:
                  description: Automated backups. They cannot be switched off.
                  type: object
                  properties:
                    retentionDays:
                      description: How long automated backups are kept.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 35
                    window:
                      description: The daily backup window, in UTC, such as 02:00-03:00.
                      type: string
                      pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]-([01][0-9]|2[0-3]):[0-5][0-9]$
                    replication:
                      description: Copies an RDS instance's automated backups to a second region, where a claim can restore them.
                      type: object
                      required:
                        - region
                        - kmsKey
                      properties:
                        region:
                          description: The second region.
                          type: string
                          pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                        kmsKey:
                          description: A KMS key in that region.
                          type: string
                          minLength: 1
                          maxLength: 2048
                        roleArn:
                          description: The IAM role to assume there, in the same account; by default the class's.
                          type: string
                          pattern: ^arn:aws[a-z-]*:iam::[0-9]{12}:role\/[A-Za-z0-9+=,.@_/-]+$
                        retentionDays:
                          description: How many days the copies are kept; by default as long as in the first region.
                          type: integer
                          format: int64
                          minimum: 1
                          maximum: 35
                maintenanceWindow:
                  description: When changes that cause downtime are made, in UTC, such as sun:04:00-sun:05:00.
                  type: string
                  pattern: ^(mon|tue|wed|thu|fri|sat|sun):([01][0-9]|2[0-3]):[0-5][0-9]-(mon|tue|wed|thu|fri|sat|sun):([01][0-9]|2[0-3]):[0-5][0-9]$
                storageAutoscaling:
                  description: Lets RDS grow a disk that is filling up.
                  type: object
                  required:
                    - maxGB
                  properties:
                    maxGB:
                      description: The maximum size to which RDS may grow a disk automatically.
                      type: integer
                      format: int64
                      minimum: 22
                      maximum: 65536
                storage:
                  description: The disk of an RDS instance; by default gp3 at its baseline.
                  type: object
                  required:
                    - type
                  properties:
                    type:
                      description: The storage type. An io2 disk has at least 100 GB.
                      type: string
                      enum:
                        - gp3
                        - io2
                    iops:
                      description: Provisioned IOPS. With gp3, it applies only to disks of 400 GB or more.
                      type: integer
                      format: int64
                      minimum: 1000
                      maximum: 256000
                    throughputMiB:
                      description: Provisioned throughput in MiB per second, for gp3 disks of 400 GB or more.
                      type: integer
                      format: int64
                      minimum: 500
                      maximum: 4000
                  x-kubernetes-validations:
                    - rule: self.type != 'io2' || (has(self.iops) && !has(self.throughputMiB))
                      message: io2 takes iops, and no throughputMiB
                    - rule: self.type != 'gp3' || !has(self.iops) || (self.iops >= 12000 && self.iops <= 64000)
                      message: gp3 takes iops of 12000 to 64000
                    - rule: '!has(self.throughputMiB) || self.throughputMiB * 4 <= (has(self.iops) ? self.iops : 12000)'
                      message: throughputMiB may be at most a quarter of iops, which is 12000 by default
                performanceInsights:
                  description: Performance Insights, for RDS instances that have it.
                  type: object
                  required:
                    - retentionDays
                  properties:
                    retentionDays:
                      description: 'How many days to keep the data: 7, which is free, a multiple of 31, or 731. 0 turns Performance Insights off.'
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 731
                  x-kubernetes-validations:
                    - rule: self.retentionDays in [7, 731] || self.retentionDays % 31 == 0
                      message: retentionDays must be 0, 7, a multiple of 31, or 731
                enhancedMonitoring:
                  description: Enhanced Monitoring, which sends an RDS instance's operating system metrics to CloudWatch Logs.
                  type: object
                  required:
                    - intervalSeconds
                  properties:
                    intervalSeconds:
                      description: 'The seconds between readings: 1, 5, 10, 15, 30 or 60. 0 turns Enhanced Monitoring off.'
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 60
                    roleArn:
                      description: The role with which RDS writes the metrics.
                      type: string
                      pattern: ^arn:aws[a-z-]*:iam::[0-9]{12}:role\/[A-Za-z0-9+=,.@_/-]+$
                  x-kubernetes-validations:
                    - rule: self.intervalSeconds in [0, 1, 5, 10, 15, 30, 60]
                      message: intervalSeconds must be 0, 1, 5, 10, 15, 30 or 60
                    - rule: self.intervalSeconds == 0 || has(self.roleArn)
                      message: enhanced monitoring needs roleArn
                autoMinorVersionUpgrade:
                  description: Whether AWS upgrades to a newer minor version in the maintenance window, as it does by default.
                  type: boolean
                extendedSupport:
                  description: Whether RDS may keep a major version running past its standard support, which it bills.
                  type: boolean
                certificateAuthority:
                  description: The certificate authority that signs an RDS instance's certificate. Changing it restarts the instance. Every Secret's `ca.crt` includes all three.
                  type: string
                  enum:
                    - rds-ca-rsa2048-g1
                    - rds-ca-rsa4096-g1
                    - rds-ca-ecc384-g1
                tags:
                  description: AWS tags for every database.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 256
                  x-kubernetes-validations:
                    - rule: self.all(key, size(key) >= 1)
                      message: keys must have at least 1 characters
                    - rule: self.all(key, size(key) <= 128)
                      message: keys must have at most 128 characters
                    - rule: size(self) <= 40
                      message: at most 40 tags, to leave room for the ownership tags
                    - rule: self.all(key, !key.startsWith('infra.platform.example.com/'))
                      message: keys that start with infra.platform.example.com/ are the operator's own
                rotation:
                  description: Rotates the credentials of every database on a schedule, except those of adopted databases.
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
                secretLogin:
                  description: The login in a new SQL database's Secret. `application`, the default, owns its database and nothing else. `master` needs no network path from the operator to the database.
                  type: string
                  enum:
                    - application
                    - master
                allowedExtensions:
                  description: The PostgreSQL extensions that claims may ask for; by default common ones that reach nothing outside the database.
                  type: array
                  maxItems: 128
                  items:
                    type: string
                    maxLength: 63
                    pattern: ^[a-z0-9][-a-z0-9_]*$
                  x-kubernetes-list-type: set
                snapshotSchedules:
                  description: Snapshots besides the automated backups. They count against the AWS quota of manual snapshots.
                  type: array
                  maxItems: 8
                  items:
                    type: object
                    required:
                      - name
                      - cron
                      - keep
                    properties:
                      name:
                        description: The schedule's name. If you rename it, the snapshots taken under the old name are no longer deleted automatically.
                        type: string
                        maxLength: 40
                        pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                      cron:
                        description: A cron expression in UTC, such as "0 3 * * *".
                        type: string
                        minLength: 1
                        maxLength: 100
                      keep:
                        description: How many of this schedule's snapshots each database keeps.
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 100
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                vitalSigns:
                  description: Exports free storage, CPU, connections and more from CloudWatch, for about $0.44 a month for each instance or node. By default on for production.
                  type: boolean
                finalSnapshots:
                  description: Limits final snapshots; by default all are kept. One that has not been restored is kept for at least 30 days.
                  type: object
                  required:
                    - keep
                  properties:
                    keep:
                      description: How many final snapshots to keep for each claim name.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 9007199254740991
                restoreDrills:
                  description: Tests backups by restoring the latest one to a temporary database, which AWS bills, and checking it.
                  type: object
                  required:
                    - every
                  properties:
                    every:
                      description: How often, such as 7d.
                      type: string
                      pattern: ^[1-9][0-9]{0,5}[smhd]$
                    checks:
                      description: A SQL query for each engine, whose first value must be true or non-zero in the restored copy. By default, the copy must have tables if the original does.
                      type: object
                      properties:
                        postgres:
                          type: string
                          minLength: 1
                          maxLength: 4000
                        mysql:
                          type: string
                          minLength: 1
                          maxLength: 4000
                deletionPolicy:
                  description: What deleting a claim does to its database. Delete, the default, takes a final snapshot.
                  type: string
                  enum:
                    - Delete
                    - Retain
                deletionDelay:
                  description: How long a database keeps running, and is billed, after its claim is deleted; by default 7d for production and on a shared server, otherwise 0s.
                  type: string
                  pattern: ^(0|[1-9][0-9]{0,5})[smhd]$
                environment:
                  description: The environment that claims of this class must have. By default, a class named staging or production requires that one, and other classes allow either.
                  type: string
                  enum:
                    - staging
                    - production
                requireDeletionProtection:
                  description: Requires claims to set deletionProtection. If a claim is deleted anyway, its database is kept.
                  type: boolean
                maxSize:
                  description: The largest size that a claim may ask for.
                  type: string
                  enum:
                    - small
                    - medium
                    - large
                maxReadReplicas:
                  description: The maximum readReplicas of one claim.
                  type: integer
                  format: int64
                  minimum: 0
                  maximum: 15
                maxStorageGB:
                  description: The maximum storageGB of one claim.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 9007199254740991
                namespaces:
                  description: The namespaces that may use the class, each a name or a prefix such as team-*; by default all.
                  type: array
                  maxItems: 1000
                  items:
                    type: string
                    minLength: 1
                    maxLength: 63
                    pattern: ^[-a-z0-9]*\*?$
                  x-kubernetes-list-type: set
                quota:
                  description: Limits on each namespace's use of this class. Databases that are retained or waiting for deletion count too.
                  type: object
                  properties:
                    claims:
                      description: The maximum number of databases.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 9007199254740991
                    storageGB:
                      description: The maximum total storageGB. Each read replica counts as much as its source.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 9007199254740991
                    parameterGroups:
                      description: The maximum number of different sets of `parameters` among the namespace's claims, across all classes in the same account and region; by default 10.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 9007199254740991
                    snapshots:
                      description: The maximum number of DatabaseSnapshots, across all classes. A snapshot that was retained when its object was deleted still counts.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 9007199254740991
            status:
              description: What the controller last observed.
              type: object
              properties:
                defaultRegion:
                  description: The operator's own region, which a class without one uses.
                  type: string
                checked:
                  description: What the operator found when `chandler doctor` last asked it.
                  type: object
                  required:
                    - request
                    - faults
                  properties:
                    request:
                      type: string
                    faults:
                      type: array
                      items:
                        type: object
                        required:
                          - check
                          - problem
                          - fix
                        properties:
                          check:
                            type: string
                            enum:
                              - Vault
                              - AWS
                              - Path to databases
                              - Redis and workers
                          problem:
                            type: string
                          fix:
                            type: string
                waitingDeletions:
                  description: Deleted claims of this class whose databases are still running. Only the 500 that are due first are listed.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - name
                      - deleteAt
                    properties:
                      namespace:
                        type: string
                      name:
                        type: string
                      deleteAt:
                        type: string
                        format: date-time
                        pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                      problem:
                        description: Why the database has not been deleted although its time has come.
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
