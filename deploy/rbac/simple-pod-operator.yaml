# Written by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: simple-pod-operator
  namespace: platform-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: simple-pod-operator
rules:
  - apiGroups:
      - medium.callepuzzle.com
    resources:
      - simplepods
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - medium.callepuzzle.com
    resources:
      - simplepods/status
    verbs:
      - update
  - apiGroups:
      - medium.callepuzzle.com
    resources:
      - simplepods/finalizers
    verbs:
      - update
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
  - apiGroups:
      - ''
    resources:
      - events
    verbs:
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: simple-pod-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: simple-pod-operator
subjects:
  - kind: ServiceAccount
    name: simple-pod-operator
    namespace: platform-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: simple-pod-operator
  namespace: platform-system
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - watch
      - update
    resourceNames:
      - simple-pod-operator.platform.example.com
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: simple-pod-operator
  namespace: platform-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: simple-pod-operator
subjects:
  - kind: ServiceAccount
    name: simple-pod-operator
    namespace: platform-system
