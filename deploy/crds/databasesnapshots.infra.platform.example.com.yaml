# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databasesnapshots.infra.platform.example.com
spec:
  group: infra.platform.example.com
  names:
    kind: DatabaseSnapshot
    listKind: DatabaseSnapshotList
    plural: databasesnapshots
    singular: databasesnapshot
    shortNames:
      - dbsnapshot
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
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Taken
          type: date
          jsonPath: .status.takenAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: One snapshot of a claim's database, taken when this object is first applied.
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
              required:
                - claimName
              properties:
                claimName:
                  description: The DatabaseClaim, in the same namespace.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                deletionPolicy:
                  default: Retain
                  description: What deleting this object does to the snapshot in AWS.
                  type: string
                  enum:
                    - Retain
                    - Delete
            status:
              description: What the controller last observed.
              type: object
              properties:
                phase:
                  description: A summary of the conditions.
                  type: string
                  enum:
                    - Pending
                    - Creating
                    - Ready
                    - Failed
                    - Deleting
                snapshotName:
                  description: Its name in AWS.
                  type: string
                takenAt:
                  description: The time at which the snapshot was taken.
                  type: string
                  format: date-time
                  pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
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
