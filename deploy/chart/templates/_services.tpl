{{/* The enabled services by name: the entry in services.yaml, the generated rules and the user's values. */}}
{{- define "chandler.services" -}}
{{- $known := .Files.Get "services.yaml" | fromYaml }}
{{- range $name, $_ := .Values.services }}
  {{- if not (hasKey $known $name) }}
    {{- fail (printf "services.%s: no such service; there are %s" $name (keys $known | sortAlpha | join ", ")) }}
  {{- end }}
{{- end }}
{{- $enabled := dict }}
{{- range $name, $entry := $known }}
  {{- $rules := $.Files.Get (printf "generated/rules/%s.yaml" $name) | fromYaml }}
  {{- $own := get $.Values.services $name | default dict }}
  {{- $followed := get $.Values.services ($entry.follows | default "") | default dict | deepCopy }}
  {{- $service := mergeOverwrite (deepCopy $.Values.serviceDefaults) (pick $followed "env" "egress") $own $entry (dict "name" $name "rules" $rules) }}
  {{- if and $service.enabled (dig "enabled" true $followed) }}{{ $_ := set $enabled $name $service }}{{ end }}
{{- end }}
{{- toYaml $enabled }}
{{- end }}

{{- define "chandler.labels" -}}
app.kubernetes.io/part-of: chandler
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The templates below take (list $ $service). */}}

{{- define "chandler.selector" -}}
app.kubernetes.io/name: {{ (last .).name }}
app.kubernetes.io/part-of: chandler
{{- end }}

{{- define "chandler.serviceLabels" -}}
app.kubernetes.io/name: {{ (last .).name }}
{{ include "chandler.labels" (first .) }}
{{- end }}

{{- define "chandler.metadata" -}}
name: {{ (last .).name }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "chandler.serviceLabels" . | nindent 2 }}
{{- end }}
