{{- $monitor := .Values.monitoring.serviceMonitor }}
{{- range $service := include "chandler.services" . | fromYaml }}
{{- $this := list $ $service }}
---
apiVersion: v1
kind: Service
metadata: {{- include "chandler.metadata" $this | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "chandler.selector" $this | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
      protocol: TCP
{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- merge (include "chandler.metadata" $this | fromYaml) (dict "labels" $monitor.labels) | toYaml | nindent 2 }}
spec:
  {{- /* The alerts expect `job` to be the service's name. */}}
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "chandler.selector" $this | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ $monitor.interval }}
{{- end }}
{{- end }}
