{{- /*
Templates rather than crds/, which Helm never upgrades. Removing a CRD would remove every object of its kind, so both
Helm and Argo CD are told to keep them. They have no app.kubernetes.io/instance label, by which Argo CD may track.
*/}}
{{- $kept := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "argocd.argoproj.io/sync-wave" "-1" }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" (dict "annotations" $kept)) | toYaml }}
{{- end }}
