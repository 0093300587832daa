# Values for argocd/root.
environment: staging

tenants:
  shop:
    groups: []
