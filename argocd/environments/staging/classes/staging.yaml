# Add the subnet group, security groups and KMS key from docs/aws.md. Without them, the account's defaults are used.
apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClass
metadata:
  name: staging
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  namespaces: [team-*]
  quota:
    claims: 10
    storageGB: 500
