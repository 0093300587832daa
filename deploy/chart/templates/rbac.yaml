{{/* A role and its binding to a service. Without a namespace they are cluster-wide. */}}
{{- define "chandler.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" .name "labels" (include "chandler.serviceLabels" .this | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- if .rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: {{ (last .this).name }}
    namespace: {{ (first .this).Release.Namespace | quote }}
{{- end }}
{{- end }}

{{- range $name, $service := include "chandler.services" . | fromYaml }}
{{- $this := list $ $service }}
{{- $annotations := deepCopy $service.serviceAccountAnnotations }}
{{- if and (has "aws" $service.uses) $.Values.aws.roleArn }}
  {{- $annotations = merge $annotations (dict "eks.amazonaws.com/role-arn" $.Values.aws.roleArn) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "chandler.metadata" $this | nindent 2 }}
  {{- with $annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- with $rules := $service.rules }}
  {{- $everywhere := empty $.Values.watchNamespaces | ternary (concat $rules.cluster $rules.namespaced) $rules.cluster }}
  {{- include "chandler.grant" (dict "this" $this "name" $name "rules" $everywhere) }}
  {{- range $.Values.watchNamespaces }}
    {{- include "chandler.grant" (dict "this" $this "name" $name "namespace" . "rules" $rules.namespaced) }}
  {{- end }}
  {{- include "chandler.grant" (dict "this" $this "name" (print $name "-lease") "namespace" $.Release.Namespace "rules" $rules.lease) }}
{{- end }}
{{- end }}
