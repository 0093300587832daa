# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: simplepods.medium.callepuzzle.com
spec:
  group: medium.callepuzzle.com
  names:
    kind: SimplePod
    listKind: SimplePodList
    plural: simplepods
    singular: simplepod
    categories:
      - chandler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Command
          type: string
          jsonPath: .spec.command
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Exit
          type: integer
          jsonPath: .status.exitCode
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A command, run in a busybox Pod until it succeeds.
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
                  maxLength: 63
            spec:
              description: The desired state.
              type: object
              required:
                - command
              properties:
                command:
                  description: The program and its arguments, split at white space. There is no shell, and no quoting.
                  type: string
                  maxLength: 4096
                  x-kubernetes-validations:
                    - rule: self.trim() != ''
                      message: must not be blank; give a command such as ls
            status:
              description: What the controller last observed.
              type: object
              properties:
                phase:
                  description: The state of the command.
                  type: string
                  enum:
                    - Pending
                    - Running
                    - Succeeded
                    - Failed
                command:
                  description: The command that `phase` refers to, with its words separated by single spaces.
                  type: string
                exitCode:
                  description: The exit code of its latest finished run.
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
