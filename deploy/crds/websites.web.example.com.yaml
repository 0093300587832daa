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
        - name: Migration
          type: string
          priority: 1
          jsonPath: .status.migration.phase
        - name: Hosts
          type: string
          priority: 1
          jsonPath: .status.hosts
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
                command:
                  description: The program to run, in place of the image's entrypoint.
                  type: array
                  minItems: 1
                  maxItems: 100
                  items:
                    type: string
                    maxLength: 65536
                args:
                  description: Its arguments, in place of the image's.
                  type: array
                  minItems: 1
                  maxItems: 100
                  items:
                    type: string
                    maxLength: 65536
                replicas:
                  default: 1
                  description: How many Pods to run. Not used with autoscaling.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 10
                autoscaling:
                  description: Lets a HorizontalPodAutoscaler choose the number of Pods.
                  type: object
                  required:
                    - maxReplicas
                  properties:
                    minReplicas:
                      description: The minimum number of Pods. By default 1.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 1000
                    maxReplicas:
                      description: The maximum number of Pods.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 1000
                    targetCPUPercent:
                      description: The target CPU use, as a percentage of resources.requests.cpu. By default 70.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 1000
                  x-kubernetes-validations:
                    - rule: '!has(self.minReplicas) || self.minReplicas <= self.maxReplicas'
                      message: minReplicas must not exceed maxReplicas
                port:
                  default: 80
                  description: The port on which the container listens.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 65535
                healthPath:
                  description: The path of the readiness probe. Without it, a Pod is ready while its port is open.
                  type: string
                  maxLength: 1024
                  pattern: ^\/[!-~]*$
                livenessPath:
                  description: The path of the liveness probe. The container is restarted when it has failed for 30 seconds.
                  type: string
                  maxLength: 1024
                  pattern: ^\/[!-~]*$
                startupSeconds:
                  description: How long the container may take to start answering before it is restarted. With livenessPath, the default is 300.
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 3600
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
                                description: Its name, in the same namespace.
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
                                description: Its name, in the same namespace.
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
                          fieldRef:
                            description: A field of the Pod.
                            type: object
                            required:
                              - fieldPath
                            properties:
                              fieldPath:
                                description: Such as metadata.name or status.podIP.
                                type: string
                                maxLength: 350
                                pattern: ^(metadata\.(name|namespace|uid|(labels|annotations)\['[-./\w]+'\])|spec\.(nodeName|serviceAccountName)|status\.(hostIP|podIP)s?)$
                        x-kubernetes-validations:
                          - rule: '[has(self.secretKeyRef), has(self.configMapKeyRef), has(self.fieldRef)].exists_one(given, given)'
                            message: give exactly one of secretKeyRef, configMapKeyRef and fieldRef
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
                            description: Its name, in the same namespace.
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
                            description: Its name, in the same namespace.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          optional:
                            description: Whether the container may start without it.
                            type: boolean
                      prefix:
                        description: A prefix for each variable's name.
                        type: string
                        maxLength: 253
                        pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                    x-kubernetes-validations:
                      - rule: has(self.secretRef) != has(self.configMapRef)
                        message: give exactly one of secretRef and configMapRef
                files:
                  description: Secrets and ConfigMaps to mount, read-only.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    required:
                      - path
                    properties:
                      path:
                        description: The folder in which each key becomes a file. If `key` is set, it is the path of that one file.
                        type: string
                        maxLength: 1024
                        pattern: ^(\/[^/:]+)+\/?$
                      secret:
                        description: A Secret in the Website's namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      configMap:
                        description: A ConfigMap in the Website's namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      key:
                        description: Mounts only this key, and leaves the image's other files in that folder.
                        type: string
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                    x-kubernetes-validations:
                      - rule: has(self.secret) != has(self.configMap)
                        message: give exactly one of secret and configMap
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - path
                scratchFolders:
                  description: Temporary folders that start empty, are writable by any user, and are deleted with the Pod.
                  type: array
                  maxItems: 20
                  items:
                    type: string
                    maxLength: 1024
                    pattern: ^(\/[^/:]+)+\/?$
                  x-kubernetes-list-type: set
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
                        description: Its name, in the same namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      kind:
                        description: By default DatabaseClaim.
                        type: string
                        enum:
                          - DatabaseClaim
                          - PostgresCluster
                          - DatabaseAccess
                      prefix:
                        description: 'The prefix of its environment variables: CACHE gives CACHE_URL and so on. By default DATABASE.'
                        type: string
                        maxLength: 40
                        pattern: ^[A-Z]([A-Z0-9_]*[A-Z0-9])?$
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  x-kubernetes-validations:
                    - rule: "self.all(a, self.exists_one(b, (has(a.prefix) ? a.prefix : 'DATABASE') == (has(b.prefix) ? b.prefix : 'DATABASE')))"
                      message: give each database a prefix of its own
                migration:
                  description: A command that must succeed, as a Job, before a new image is rolled out.
                  type: object
                  properties:
                    command:
                      description: The program to run. By default spec.command, or the image's entrypoint.
                      type: array
                      minItems: 1
                      maxItems: 100
                      items:
                        type: string
                        maxLength: 65536
                    args:
                      description: Its arguments. spec.args is never used.
                      type: array
                      minItems: 1
                      maxItems: 100
                      items:
                        type: string
                        maxLength: 65536
                    timeoutSeconds:
                      description: Stops it after this long. By default there is no limit.
                      type: integer
                      format: int32
                      minimum: 1
                      maximum: 2147483647
                    snapshot:
                      description: Takes a DatabaseSnapshot of each SQL DatabaseClaim in `databases` before the migration. For a claim on a shared server, it records the time to restore to instead.
                      type: boolean
                    keepSnapshots:
                      description: How many of those snapshots to keep for each claim once a migration has succeeded. By default 3.
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 20
                  x-kubernetes-validations:
                    - rule: has(self.command) || has(self.args)
                      message: give command, args or both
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
                        description: Its name, in the same namespace.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                restricted:
                  description: Makes the Pods meet Pod Security `restricted`. The image needs a numeric user, or runAsUser.
                  type: boolean
                runAsUser:
                  description: The user id to run as. By default, the image's.
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                serviceAccountName:
                  description: A ServiceAccount in the Website's namespace. Without one, the Pods get no token.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                terminationGracePeriodSeconds:
                  description: How long a Pod has to stop, including the 5 seconds before SIGTERM. By default 30.
                  type: integer
                  format: int64
                  minimum: 6
                  maximum: 86400
                podLabels:
                  description: More labels for the Pods.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-.\w]*[A-Za-z0-9])?)?$
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\\/)?[A-Za-z0-9]([-.\\w]{0,61}[A-Za-z0-9])?$"))
                      message: keys must match ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\/)?[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$
                    - rule: self.all(key, !key.matches('^((web|platform)[.]example[.]com/.*|argocd[.]argoproj[.]io/.*|batch[.]kubernetes[.]io/.*|app[.]kubernetes[.]io/(name|instance|managed-by)|pod-template-hash)$'))
                      message: app.kubernetes.io/name, /instance and /managed-by, pod-template-hash, and keys under web.example.com, platform.example.com, argocd.argoproj.io and batch.kubernetes.io are reserved
                  maxProperties: 50
                podAnnotations:
                  description: Annotations for the Pods.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 16384
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\\/)?[A-Za-z0-9]([-.\\w]{0,61}[A-Za-z0-9])?$"))
                      message: keys must match ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\/)?[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$
                    - rule: self.all(key, !key.matches('^((web|platform)[.]example[.]com/.*|argocd[.]argoproj[.]io/.*|batch[.]kubernetes[.]io/.*|app[.]kubernetes[.]io/(name|instance|managed-by)|pod-template-hash)$'))
                      message: app.kubernetes.io/name, /instance and /managed-by, pod-template-hash, and keys under web.example.com, platform.example.com, argocd.argoproj.io and batch.kubernetes.io are reserved
                  maxProperties: 50
                nodeSelector:
                  description: Labels that a Pod's node must have.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-.\w]*[A-Za-z0-9])?)?$
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\\/)?[A-Za-z0-9]([-.\\w]{0,61}[A-Za-z0-9])?$"))
                      message: keys must match ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\/)?[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$
                  maxProperties: 50
                tolerations:
                  description: The node taints that the Pods tolerate.
                  type: array
                  maxItems: 20
                  items:
                    type: object
                    properties:
                      key:
                        description: The taint's key. Without it, every taint.
                        type: string
                        maxLength: 317
                      operator:
                        description: By default Equal.
                        type: string
                        enum:
                          - Equal
                          - Exists
                      value:
                        description: The taint's value, for Equal.
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-.\w]*[A-Za-z0-9])?)?$
                      effect:
                        description: By default, any.
                        type: string
                        enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                      tolerationSeconds:
                        description: How long a Pod stays after a NoExecute taint appears.
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                spread:
                  description: Spreads the Pods evenly over nodes and zones, as far as there is room.
                  type: boolean
                host:
                  description: A DNS name, such as shop.example.com, at which an Ingress serves the Website with TLS.
                  type: string
                  maxLength: 253
                  pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$
                hosts:
                  description: More DNS names, in addition to `host` or instead of it. Each may be a wildcard, such as *.shop.example.com.
                  type: array
                  maxItems: 15
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^(\*\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$
                  x-kubernetes-list-type: set
                tlsSecretName:
                  description: The Secret with the certificate for the hosts. By default, the Website's name and -tls.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                certificateIssuer:
                  description: The cert-manager issuer that fills that Secret.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      description: Its name.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    kind:
                      description: By default ClusterIssuer.
                      type: string
                      enum:
                        - ClusterIssuer
                        - Issuer
                ingressClassName:
                  description: The class of the Ingress. By default, the cluster's.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                ingressAnnotations:
                  description: Annotations for the Ingress. Only those that the platform team allows may be used.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 16384
                  x-kubernetes-validations:
                    - rule: self.all(key, key.matches("^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\\/)?[A-Za-z0-9]([-.\\w]{0,61}[A-Za-z0-9])?$"))
                      message: keys must match ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?\/)?[A-Za-z0-9]([-.\w]{0,61}[A-Za-z0-9])?$
                    - rule: self.all(key, !key.matches('^((web|platform)[.]example[.]com/.*|argocd[.]argoproj[.]io/.*|batch[.]kubernetes[.]io/.*|app[.]kubernetes[.]io/(name|instance|managed-by)|pod-template-hash)$'))
                      message: app.kubernetes.io/name, /instance and /managed-by, pod-template-hash, and keys under web.example.com, platform.example.com, argocd.argoproj.io and batch.kubernetes.io are reserved
                  maxProperties: 50
                gateway:
                  description: A Gateway that serves the hosts through an HTTPRoute, in place of an Ingress.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      description: Its name.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    namespace:
                      description: Its namespace. By default, the Website's.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    sectionName:
                      description: One of its listeners. By default, all that allow the route.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              x-kubernetes-validations:
                - rule: has(self.host) || (has(self.hosts) && size(self.hosts) > 0) || !has(self.gateway)
                  message: a gateway needs host or hosts
                - rule: '!(has(self.tlsSecretName) || has(self.certificateIssuer) || has(self.ingressClassName) || has(self.ingressAnnotations)) || !has(self.gateway)'
                  message: tlsSecretName, certificateIssuer, ingressClassName and ingressAnnotations are for an Ingress; a Gateway has its own certificates
                - rule: '!has(self.autoscaling) || (has(self.resources) && has(self.resources.requests) && has(self.resources.requests.cpu))'
                  message: autoscaling needs resources.requests.cpu, against which it measures the use
                - rule: '!has(self.files) || !has(self.scratchFolders) || self.files.all(file, !(file.path in self.scratchFolders))'
                  message: a path cannot be in both files and scratchFolders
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
                  description: The total number of Pods, including those of an earlier spec.
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                selector:
                  description: The label selector of the Pods, for autoscalers.
                  type: string
                hosts:
                  description: The hosts that this Website has reserved. A Website in another namespace cannot use them.
                  type: array
                  items:
                    type: string
                credentials:
                  description: The database credentials that its Pods are using. A rotation waits for the Pods to be replaced before it revokes them.
                  type: array
                  items:
                    type: object
                    required:
                      - database
                      - revision
                    properties:
                      database:
                        description: The bound object, as kind/name.
                        type: string
                      revision:
                        description: Its `status.secretRevision` when the Pod was made.
                        type: string
                migration:
                  description: The latest migration.
                  type: object
                  required:
                    - run
                    - id
                    - image
                    - phase
                  properties:
                    run:
                      description: The sequence number of this migration.
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    id:
                      description: A digest of what it runs.
                      type: string
                    image:
                      description: The image that it runs.
                      type: string
                    phase:
                      description: The state of the migration.
                      type: string
                      enum:
                        - Snapshotting
                        - Running
                        - Succeeded
                        - Failed
                        - Cancelled
                    jobName:
                      description: Its Job.
                      type: string
                    snapshots:
                      description: The snapshots from just before it.
                      type: array
                      items:
                        type: object
                        required:
                          - claimName
                          - name
                        properties:
                          claimName:
                            description: The DatabaseClaim.
                            type: string
                          name:
                            description: Its DatabaseSnapshot.
                            type: string
                          rollback:
                            description: The claim's `spec.rollback` that undoes the migration, and every write since. Set once it is Ready.
                            type: object
                            required:
                              - snapshot
                              - switch
                            properties:
                              snapshot:
                                description: That DatabaseSnapshot.
                                type: string
                              switch:
                                description: True, so that the restored copy serves as soon as it is ready.
                                type: boolean
                    restorePoints:
                      description: A restore point for each database on a shared server, which gets no snapshot.
                      type: array
                      items:
                        type: object
                        required:
                          - restoreFrom
                        properties:
                          restoreFrom:
                            description: The `spec.restoreFrom` that gives a new claim the data from just before the migration.
                            type: object
                            required:
                              - claim
                              - time
                            properties:
                              claim:
                                description: The DatabaseClaim.
                                type: string
                              time:
                                description: When the Job was made.
                                type: string
                                format: date-time
                                pattern: ^[\d-]{10}T[\d:]{8}(\.\d+)?Z$
                    log:
                      description: The end of a failed migration's log, with anything that looks like a secret removed.
                      type: string
                    succeededId:
                      description: The id of the last migration that succeeded, which is not run again.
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
