# Your copy of this repository. Every Application and project takes it from here.
repoURL: https://git.example.com/platform/chandler.git
revision: main

argocdNamespace: argocd
platformNamespace: platform-system
# Other namespaces that the chart writes to, such as the one for dashboards.
otherNamespaces: [monitoring]

# The rest is set in ../environments/<environment>/root.yaml.
environment: ''

# By folder name. Each gets a namespace, a project and an Application, all named <tenantPrefix><name>.
# `groups` are the single sign-on groups that may see and sync that Application.
tenants: {}
tenantPrefix: team-
# Gives the operators rights in the tenants' namespaces only.
watchOnlyTenants: false

# What a tenant may commit besides our namespaced kinds. Argo CD also hides the kinds that are not listed.
tenantKinds:
  - { group: '', kind: ConfigMap }
  - { group: '', kind: Pod }
  - { group: '', kind: Service }
  - { group: apps, kind: Deployment }
  - { group: apps, kind: ReplicaSet }
  - { group: autoscaling, kind: HorizontalPodAutoscaler }
  - { group: batch, kind: Job }
