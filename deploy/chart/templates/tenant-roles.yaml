{{- if .Values.aggregateRoles.enabled }}
{{- range $role, $rules := .Files.Get "generated/tenant-rules.yaml" | fromYaml }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: chandler-{{ $role }}
  labels: {{- include "chandler.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: 'true'
rules: {{- toYaml $rules | nindent 2 }}
{{- end }}
{{- end }}
