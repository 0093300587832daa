# Values for argocd/root.
environment: production
watchOnlyTenants: true
tenants:
  shop:
    groups: []
