# Written by `npm run generate`. Do not edit.
namespaced:
  - apiGroups:
      - infra.platform.example.com
    resources:
      - databaseclaims
    verbs:
      - get
cluster:
  - apiGroups:
      - ''
    resources:
      - namespaces
    verbs:
      - get
lease: []
