{{- if .Values.monitoring.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: chandler
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "chandler.labels" . | fromYaml) .Values.monitoring.prometheusRule.labels | toYaml | nindent 4 }}
{{- $runbook := .Values.monitoring.prometheusRule.runbookUrl | toJson | trimAll "\"" }}
spec: {{ .Files.Get "generated/alerts.yaml" | fromYaml | toJson | replace "RUNBOOK_URL" $runbook }}
{{- end }}
