{{- /* Sync options protect only the claims whose authors remembered them. This protects them all. */ -}}
{{- $name := "argocd-keeps-data.platform.example.com" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
    {{- include "root.kept" . | nindent 4 }}
spec:
  failurePolicy: Fail
  # Applied as a whole, so with a default left out, every apply would count as a change.
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      {{- range (.Files.Get "generated/kinds.yaml" | fromYaml).withData }}
      - apiGroups: [{{ .group }}]
        apiVersions: ['*']
        resources: [{{ .plural }}]
        operations: [DELETE]
        scope: '*'
      {{- end }}
  validations:
    - expression: "!('system:serviceaccounts:{{ .Values.argocdNamespace }}' in request.userInfo.groups)"
      reason: Forbidden
      message: >-
        Argo CD may not delete this, because its database would go too. If you mean to, remove it from Git and then delete
        it with kubectl.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
    {{- include "root.kept" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
