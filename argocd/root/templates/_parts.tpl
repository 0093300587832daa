{{/* Takes (list $ name wave). */}}
{{- define "root.metadata" -}}
name: {{ index . 1 | quote }}
namespace: {{ (first .).Values.argocdNamespace | quote }}
annotations:
  argocd.argoproj.io/sync-wave: {{ last . | quote }}
{{- end }}

{{- define "root.kept" -}}
argocd.argoproj.io/sync-options: Prune=false,Delete=false
{{- end }}

{{/* Lets the API server work out the diff, so that CRD defaults never show as drift. */}}
{{- define "root.serverSideDiff" -}}
argocd.argoproj.io/compare-options: ServerSideDiff=true
{{- end }}

{{- define "root.repository" -}}
repoURL: {{ .Values.repoURL | quote }}
targetRevision: {{ .Values.revision | quote }}
{{- end }}

{{- define "root.folder" -}}
argocd/environments/{{ required "environment must be set; pass argocd/environments/<environment>/root.yaml" .Values.environment }}
{{- end }}

{{/* Takes a namespace. */}}
{{- define "root.destination" -}}
server: https://kubernetes.default.svc
namespace: {{ quote . }}
{{- end }}

{{- define "root.syncPolicy" -}}
automated:
  prune: true
  selfHeal: true
syncOptions:
  - ServerSideApply=true
  - FailOnSharedResource=true
{{- /* Without this, a commit whose sync failed once is never tried again. */}}
retry:
  limit: 10
  backoff: { duration: 10s, factor: 2, maxDuration: 3m }
{{- end }}

{{- define "root.tenantNamespaces" -}}
{{- $namespaces := list }}
{{- $reserved := concat (list .Values.argocdNamespace .Values.platformNamespace "default") .Values.otherNamespaces }}
{{- range .Values.tenants | default dict | keys | sortAlpha }}
  {{- $namespace := print $.Values.tenantPrefix . }}
  {{- if or (has $namespace $reserved) (hasPrefix "kube-" $namespace) (hasPrefix "chandler-" $namespace) }}
    {{- fail (printf "tenants.%s: the name %s is the platform's" . $namespace) }}
  {{- end }}
  {{- $namespaces = append $namespaces $namespace }}
{{- end }}
{{- toJson $namespaces }}
{{- end }}
