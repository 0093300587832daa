# Add the subnet group, security groups and KMS key from docs/how-to/platform/aws.md. The IAM role made there can create a database only
# in that subnet group, so without it AWS refuses every claim.
apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClass
metadata:
  name: production
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  namespaces: [team-*]
  quota:
    claims: 10
    storageGB: 2000
  maintenanceWindow: sun:04:00-sun:05:00
  backups:
    window: 02:00-03:00
  rotation:
    every: 30d
