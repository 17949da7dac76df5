{{- if .Values.rules.enabled }}
{{- $own := .Values.rules.files }}
{{- $files := dict }}
{{- range $path, $_ := .Files.Glob "alerts/*.rules.yml" }}
  {{- $name := base $path | trimSuffix ".rules.yml" }}
  {{- if and $own (not (hasKey $own $name)) }}
    {{- fail (printf "rules.files replaces all the rules, and lacks one: add --set-file rules.files.%s=%s" $name (base $path)) }}
  {{- end }}
  {{- $_ := set $files $name ($.Files.Get $path) }}
{{- end }}
{{- if and (not $own) (or .Values.config.thresholds .Values.config.alerting) }}
  {{- fail "the default rules would ignore config.thresholds and config.alerting: write yours with `rocewatch rules`, and give each with --set-file rules.files.NAME=NAME.rules.yml" }}
{{- end }}
{{- if not (or $own $files) }}{{ fail "no rules found: the chart's alerts must be a link to the repository's" }}{{ end }}
{{- range $name, $text := $own | default $files }}
{{- /* Parsed as data, never as a template: the annotations' braces are Prometheus's. */}}
{{- $groups := (fromYaml $text).groups }}
{{- if not $groups }}{{ fail (printf "rules.files.%s is not a rule file; give it with --set-file, not --set" $name) }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "rocewatch.metadata" (dict "root" $ "component" "rules" "name" $name "labels" $.Values.rules.labels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
