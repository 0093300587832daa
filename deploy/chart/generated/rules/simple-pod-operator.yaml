# Written by `npm run generate`. Do not edit.
namespaced:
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
cluster: []
lease:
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
