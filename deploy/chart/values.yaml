# Each service runs <registry>/<service>:<tag>.
image:
  # Required, such as registry.example.com/chandler.
  registry: ''
  # By default the chart's appVersion, which moves with its CRDs. If you set this, move it with every upgrade.
  tag: ''
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# Required for databases, and never to be changed: it is part of every database's name, tags and Vault path.
# Clusters share it only if one is to take over the other's databases.
installation: ''
# CHANDLER_HOLDER: the UID of the kube-system namespace of the cluster that is to hold every database.
holder: ''

# The only namespaces to serve, with Roles in place of cluster-wide rights. They must exist. Empty means all.
watchNamespaces: []
# With a label selector, the operators serve the namespaces that match it, and restart for no change to the list above.
# That list then only grants them their rights, and Argo CD leaves those in place when a name is taken off it.
watchNamespaceSelector: ''

aws:
  # Required for databases: the region of classes that name none.
  region: ''
  # The IAM role, for IRSA. Leave it empty for EKS Pod Identity.
  roleArn: ''

vault:
  # Required for databases.
  address: ''
  # The KV version 2 engine.
  mount: secret
  # For Vault Enterprise, HCP Vault and OpenBao.
  namespace: ''
  # The Kubernetes login. The role is by default the service's name.
  authMount: kubernetes
  role: ''
  # If set, the service logs in with a token of this audience, which the API server does not accept.
  audience: ''
  # For a Vault outside the cluster that has no reviewer token: it then checks a service's token with that same token.
  # Binds system:auth-delegator to the services. It cannot go with `audience`.
  reviewsOwnToken: false
  # PEM certificates of a private authority.
  ca: ''

databases:
  # PEM certificates of authorities to trust besides Amazon's.
  ca: ''

# The queue between the database operator and its workers. Its contents may be lost at any time.
redis:
  # A Secret in the release's namespace that holds a redis:// or rediss:// URL. That server must have
  # `maxmemory-policy noeviction`. Without a name, the built-in Valkey is installed.
  urlSecret:
    name: ''
    key: url
  # PEM certificates of that server's private authority.
  ca: ''
  # One Pod with no disk, behind a password and a NetworkPolicy. It is placed by serviceDefaults.
  builtIn:
    image: valkey/valkey:9.1-alpine
    maxMemory: 64mb
    resources:
      requests:
        cpu: 10m
        memory: 32Mi
      limits:
        memory: 128Mi

# Refuses the deletion of a claim that has deletionProtection or of a PostgresCluster that hosts databases, and a
# DatabaseAccess that is made in another's name.
admissionPolicy:
  enabled: true

# Adds our kinds to the built-in edit and view roles.
aggregateRoles:
  enabled: true

networkPolicy:
  enabled: true
  # The peers that may read /metrics. Nothing else gets in.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

monitoring:
  # These two need the Prometheus operator's CRDs. The labels are for Prometheus's selectors:
  # kube-prometheus-stack wants `release: <the name of its Helm release>` on both.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    # Where people can read this page of the repository. Each alert links to its entry.
    runbookUrl: docs/runbook-alerts.md
    labels: {}
  # ConfigMaps for Grafana's sidecar, by default in the release's namespace.
  dashboards:
    enabled: false
    namespace: ''
    labels:
      grafana_dashboard: '1'

tracing:
  # An OTLP/HTTP collector, such as http://collector.monitoring:4318. Empty means no tracing.
  endpoint: ''

# What every service gets, unless its entry under `services` says otherwise.
serviceDefaults:
  enabled: true
  replicas: 3
  logLevel: info
  # Enough for several thousand Websites or 1,000 claims; see docs/design/performance.md.
  resources:
    requests:
      cpu: 50m
      memory: 192Mi
    limits:
      memory: 512Mi
  # Environment variables by name, each a string or { valueFrom }. They replace the chart's own.
  env: {}
  # NetworkPolicy egress rules, to which DNS and PostgresClusters are added. Empty allows everything, because only you know
  # where the API server, Vault, AWS and the databases are.
  egress: []
  serviceAccountAnnotations: {}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''

# Overrides of serviceDefaults by service, such as `website-operator: { enabled: false }`.
# database-worker starts from the `env` and `egress` of database-claim-operator, and is switched off with it.
services:
  # The subject of docs/getting-started/first-operator.md.
  simple-pod-operator:
    enabled: false
