# Written by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: websites.web.example.com
spec:
  group: web.example.com
  names:
    kind: Website
    listKind: WebsiteList
    plural: websites
    singular: website
    categories:
      - chandler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Image
          type: string
          jsonPath: .spec.image
        - name: Desired
          type: integer
          jsonPath: .spec.replicas
        - name: Available
          type: integer
          jsonPath: .status.availableReplicas
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A container that serves HTTP, run as a Deployment behind a Service.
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
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
            spec:
              description: The desired state.
              type: object
              required:
                - image
              properties:
                image:
                  description: The container image, such as nginx:1.27-alpine.
                  type: string
                  minLength: 1
                  pattern: ^[!-~]*$
                replicas:
                  default: 1
                  description: How many Pods to run.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 10
                port:
                  default: 80
                  description: The port on which the container listens.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 65535
            status:
              description: What the controller last observed.
              type: object
              properties:
                availableReplicas:
                  description: How many Pods are available, as the Deployment counts them.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                observedGeneration:
                  default: -1
                  description: The metadata.generation that this status speaks of; -1 until a controller has seen the object.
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
                        description: The generation that the condition speaks of.
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
              default:
                observedGeneration: -1
