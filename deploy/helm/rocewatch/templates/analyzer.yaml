{{- if .Values.analyzer.enabled }}
{{- $args := list "analyzer" "--config=/etc/rocewatch/rocewatch.yml" }}
{{- range $name, $value := .Values.clusterLabels }}
  {{- $args = append $args (printf "--selector=%s=%s" $name $value) }}
{{- end }}
{{- $analyzer := dict "root" . "component" "analyzer" "port" 14793 "args" (concat $args .Values.analyzer.extraArgs) }}
{{ include "rocewatch.configMap" $analyzer }}
---
{{ include "rocewatch.deployment" $analyzer }}
---
{{ include "rocewatch.service" $analyzer }}
{{- end }}
