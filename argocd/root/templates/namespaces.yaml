{{- $levels := dict .Values.platformNamespace "restricted" }}
{{- range include "root.tenantNamespaces" . | fromJsonArray }}{{ $_ := set $levels . "baseline" }}{{ end }}
{{- range $name, $level := $levels }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  labels:
    pod-security.kubernetes.io/enforce: {{ $level }}
  annotations:
    argocd.argoproj.io/sync-wave: '-1'
    {{- /* Deleting a namespace would delete its claims. */}}
    {{- include "root.kept" $ | nindent 4 }}
{{- end }}
