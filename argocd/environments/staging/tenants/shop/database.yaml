apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClaim
metadata:
  name: orders
  annotations:
    # Argo CD is refused the deletion of a claim in any case. With this it does not try, so the sync does not fail.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  engine: postgres
  storageGB: 20
  environment: staging
