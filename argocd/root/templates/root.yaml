{{- /*
Applied by hand, and not among its own resources, where it would wait for its own health. No Application has a
finalizer, so deleting one deletes nothing else.
*/ -}}
{{- if not .Values.renderedByArgocd -}}
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: chandler-root
  namespace: {{ quote .Values.argocdNamespace }}
  annotations: {{- include "root.serverSideDiff" . | nindent 4 }}
spec:
  project: default
  source: {{- include "root.repository" . | nindent 4 }}
    path: argocd/root
    helm:
      valueFiles:
        - ../../{{ include "root.folder" . }}/root.yaml
      valuesObject:
        renderedByArgocd: true
  destination: {{- include "root.destination" .Values.argocdNamespace | nindent 4 }}
  syncPolicy: {{- include "root.syncPolicy" . | nindent 4 }}
{{- end }}
