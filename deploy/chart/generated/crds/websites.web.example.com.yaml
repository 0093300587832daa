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
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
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
                healthPath:
                  description: A Pod gets traffic while a GET of this path succeeds. Without it, while the port is open.
                  type: string
                  maxLength: 1024
                  pattern: ^\/[!-~]*$
                env:
                  description: Environment variables.
                  type: array
                  maxItems: 200
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        description: The variable's name.
                        type: string
                        maxLength: 253
                        pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                      value:
                        description: Its value. `$(OTHER)` stands for an earlier variable.
                        type: string
                      valueFrom:
                        description: Where to read its value.
                        type: object
                        properties:
                          secretKeyRef:
                            description: A key of a Secret.
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                description: Its name, in the Website's namespace.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              optional:
                                description: Whether the container may start without it.
                                type: boolean
                              key:
                                description: The key that holds the value.
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                          configMapKeyRef:
                            description: A key of a ConfigMap.
                            type: object
                            required:
                              - name
                              - key
                            properties:
                              name:
                                description: Its name, in the Website's namespace.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              optional:
                                description: Whether the container may start without it.
                                type: boolean
                              key:
                                description: The key that holds the value.
                                type: string
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                        x-kubernetes-validations:
                          - rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                            message: give exactly one of secretKeyRef and configMapKeyRef
                    x-kubernetes-validations:
                      - rule: '!(has(self.value) && has(self.valueFrom))'
                        message: give value or valueFrom, not both
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                envFrom:
                  description: Secrets and ConfigMaps whose keys all become environment variables.
                  type: array
                  maxItems: 50
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret.
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            description: Its name, in the Website's namespace.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          optional:
                            description: Whether the container may start without it.
                            type: boolean
                      configMapRef:
                        description: A ConfigMap.
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            description: Its name, in the Website's namespace.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          optional:
                            description: Whether the container may start without it.
                            type: boolean
                      prefix:
                        description: Put before each key.
                        type: string
                        maxLength: 253
                        pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                    x-kubernetes-validations:
                      - rule: has(self.secretRef) != has(self.configMapRef)
                        message: give exactly one of secretRef and configMapRef
                databases:
                  description: Databases to wait for, whose logins become environment variables. A new credential rolls the Pods.
                  type: array
                  maxItems: 8
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        description: Its name, in the Website's namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      kind:
                        description: By default DatabaseClaim.
                        type: string
                        enum:
                          - DatabaseClaim
                          - PostgresCluster
                      prefix:
                        description: 'How its variables begin: CACHE gives CACHE_URL and so on. By default DATABASE.'
                        type: string
                        maxLength: 40
                        pattern: ^[A-Z]([A-Z0-9_]*[A-Z0-9])?$
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  x-kubernetes-validations:
                    - rule: "self.all(a, self.exists_one(b, (has(a.prefix) ? a.prefix : 'DATABASE') == (has(b.prefix) ? b.prefix : 'DATABASE')))"
                      message: give each database a prefix of its own
                resources:
                  description: The container's requests and limits.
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
                        description: Its name, in the Website's namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                host:
                  description: A DNS name, such as shop.example.com, at which an Ingress serves the Website with TLS.
                  type: string
                  maxLength: 253
                  pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$
                tlsSecretName:
                  description: The Secret with the certificate for host. By default, the Website's name and -tls.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                ingressClassName:
                  description: The class of the Ingress for host. By default, the cluster's.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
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
                replicas:
                  description: How many Pods there are, of any spec.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                selector:
                  description: The label selector of the Pods, for autoscalers.
                  type: string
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
