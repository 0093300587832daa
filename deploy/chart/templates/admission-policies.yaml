{{- if .Values.admissionPolicy.enabled }}
{{- range $path, $_ := .Files.Glob "generated/policies/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
