{{- $kinds := .Files.Get "generated/kinds.yaml" | fromYaml }}
{{- range $folder, $tenant := .Values.tenants }}
{{- $name := print $.Values.tenantPrefix $folder }}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {{- include "root.metadata" (list $ $name -1) | nindent 2 }}
spec:
  description: The tenant {{ $folder }}
  sourceRepos: [{{ quote $.Values.repoURL }}]
  destinations:
    - {{- include "root.destination" $name | nindent 6 }}
  {{- /* With no clusterResourceWhitelist, no cluster-scoped kind is allowed. */}}
  namespaceResourceWhitelist: {{- concat $kinds.namespaced $.Values.tenantKinds | toYaml | nindent 4 }}
  {{- with $tenant.groups }}
  roles:
    - name: member
      groups: {{ toJson . }}
      policies:
        {{- range list "get" "sync" "action/*" }}
        - p, proj:{{ $name }}:member, applications, {{ . }}, {{ $name }}/*, allow
        {{- end }}
  {{- end }}
{{- end }}
{{- /* The ApplicationSet fills these in, not Helm. */}}
{{- $name := print .Values.tenantPrefix "{{ .path.basename }}" }}
{{- $path := "{{ .path.path }}" }}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{- include "root.metadata" (list . "chandler-tenants" 2) | nindent 2 }}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: {{ quote .Values.repoURL }}
        revision: {{ quote .Values.revision }}
        directories:
          - path: {{ include "root.folder" . }}/tenants/*
  {{- /* By default, renaming a folder deletes its Application and everything in it. */}}
  syncPolicy:
    applicationsSync: create-update
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: {{ quote $name }}
      annotations: {{- include "root.serverSideDiff" . | nindent 8 }}
    spec:
      {{- /* A folder that is not listed under `tenants` has no project, and so deploys nothing. */}}
      project: {{ quote $name }}
      source: {{- include "root.repository" . | nindent 8 }}
        path: {{ quote $path }}
        {{- /* Plain manifests only: no chart or plugin of a tenant's runs inside Argo CD. */}}
        directory:
          recurse: true
      destination: {{- include "root.destination" $name | nindent 8 }}
      syncPolicy: {{- include "root.syncPolicy" . | nindent 8 }}
