{{- if .Values.dashboards.enabled }}
{{- /* One ConfigMap each, to stay under the 256 KiB that `kubectl apply` can keep in an annotation. */}}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
{{- $name := base $path | trimSuffix ".json" | replace "_" "-" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rocewatch.metadata" (dict "root" $ "component" "dashboards" "name" (print "dashboard-" $name) "labels" $.Values.dashboards.labels) | nindent 2 }}
  annotations: {{ toJson $.Values.dashboards.annotations }}
data:
  {{- /* The sidecar writes all charts' keys into one folder. */}}
  rocewatch-{{ $name }}.json: {{ $.Files.Get $path | mustFromJson | mustToRawJson | toJson }}
{{- else }}
{{- fail "no dashboards found: the chart's dashboards must be a link to the repository's" }}
{{- end }}
{{- end }}
