# Copied from deploy/examples/database-classes.yaml by `npm run generate`. Do not edit.
# An empty spec takes the built-in defaults of the claim's environment.
apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClass
metadata:
  name: staging
spec: {}
---
apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClass
metadata:
  name: production
spec:
  maintenanceWindow: sun:04:00-sun:05:00
  backups:
    window: 02:00-03:00
  rotation:
    every: 30d
  quota:
    claims: 10
    storageGB: 2000
