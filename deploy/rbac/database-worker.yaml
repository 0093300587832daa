# Written by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: database-worker
  namespace: platform-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: database-worker
rules:
  - apiGroups:
      - infra.platform.example.com
    resources:
      - databaseclaims
    verbs:
      - get
  - apiGroups:
      - ''
    resources:
      - namespaces
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: database-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: database-worker
subjects:
  - kind: ServiceAccount
    name: database-worker
    namespace: platform-system
