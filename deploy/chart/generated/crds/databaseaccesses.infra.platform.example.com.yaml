# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databaseaccesses.infra.platform.example.com
spec:
  group: infra.platform.example.com
  names:
    kind: DatabaseAccess
    listKind: DatabaseAccessList
    plural: databaseaccesses
    singular: databaseaccess
    shortNames:
      - dbaccess
    categories:
      - chandler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Claim
          type: string
          jsonPath: .spec.claimName
        - name: Level
          type: string
          jsonPath: .spec.level
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Secret
          type: string
          jsonPath: .status.connectionSecretRef
        - name: Expires
          type: string
          jsonPath: .status.expiresAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: An additional login to a PostgreSQL or MySQL database, with its own Secret.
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
                - claimName
                - level
              properties:
                claimName:
                  description: The name of the DatabaseClaim or PostgresCluster to log in to.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                claimNamespace:
                  description: The namespace of `claimName`; by default this object's. A database in another namespace must allow this level in its `sharedWith`.
                  type: string
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                claimKind:
                  description: The kind of the object that is named; by default DatabaseClaim.
                  type: string
                  enum:
                    - DatabaseClaim
                    - PostgresCluster
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                level:
                  description: What the login may do. `read-write` can change rows, but not the schema. `owner` can do everything that the application can.
                  type: string
                  enum:
                    - read-only
                    - read-write
                    - owner
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                expiresAfter:
                  description: Ends the login this long after the object was created, such as 1h.
                  type: string
                  pattern: ^[1-9][0-9]{0,5}[smhd]$
                rotation:
                  description: Rotates the login's password on a schedule; by default on the same schedule as the database's.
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
              x-kubernetes-validations:
                - rule: has(self.claimNamespace) == has(oldSelf.claimNamespace)
                  message: is immutable, so it cannot be added or removed
                  fieldPath: .claimNamespace
                - rule: has(self.claimKind) == has(oldSelf.claimKind)
                  message: is immutable, so it cannot be added or removed
                  fieldPath: .claimKind
            status:
              description: What the controller last observed.
              type: object
              properties:
                engine:
                  description: The database's engine.
                  type: string
                  enum:
                    - postgres
                    - mysql
                connectionSecretRef:
                  description: The name of the Secret with the connection details and credentials.
                  type: string
                secretRevision:
                  description: Changes when the Secret gets a new credential or endpoint.
                  type: string
                expiresAt:
                  description: When the login ends.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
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
