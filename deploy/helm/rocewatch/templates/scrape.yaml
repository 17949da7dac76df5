{{- if .Values.scrape.enabled }}
{{- $scrape := .Values.scrape }}
{{- $scheme := ternary "http" "https" (empty $scrape.tlsConfig) }}
{{- $login := dict }}
{{- range $key := list "tlsConfig" "basicAuth" }}
  {{- with get $scrape $key }}{{ $_ := set $login $key . }}{{ end }}
{{- end }}
{{- $cluster := list }}
{{- range $name, $value := .Values.clusterLabels }}
  {{- $cluster = append $cluster (dict "action" "replace" "targetLabel" $name "replacement" $value) }}
{{- end }}
{{- $hasSwitches := include "rocewatch.hasSwitches" . }}

{{- /* The Operator adds job, namespace, pod, container and endpoint, which the rules drop. Any other label would split the fabric. */}}
{{- range $component, $runs := dict "node" .Values.node.enabled "switch" $hasSwitches "analyzer" .Values.analyzer.enabled }}
{{- if $runs }}
{{- $monitor := dict "root" $ "component" $component "labels" $scrape.labels }}
{{- /* An instance that outlives its pod. */}}
{{- $source := get (dict "node" "node_name" "switch" "label_rocewatch_shard" "analyzer" "label_app_kubernetes_io_instance") $component }}
{{- $instance := dict "action" "replace" "sourceLabels" (list (print "__meta_kubernetes_pod_" $source)) "targetLabel" "instance" }}
{{- if eq $component "switch" }}{{ $_ := set $instance "replacement" (print (include "rocewatch.name" $) "-switch-$1") }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "rocewatch.metadata" $monitor | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "rocewatch.selector" $monitor | nindent 6 }}
  podMetricsEndpoints:
    - {{ merge (dict "port" "http" "scheme" $scheme "interval" $scrape.interval "relabelings" (prepend $cluster $instance)) $login | toYaml | nindent 6 | trim }}
{{- end }}
{{- end }}

{{- if $hasSwitches }}
{{- $shards := list }}
{{- range $index := until (int .Values.switch.shards) }}
  {{- $url := printf "%s://%s-switch-%d.%s.svc:14792/targets" $scheme (include "rocewatch.name" $) $index $.Release.Namespace }}
  {{- $shards = append $shards (merge (dict "url" $url "refreshInterval" "30s") $login) }}
{{- end }}
{{- $spec := merge (dict "scheme" (upper $scheme) "scrapeInterval" $scrape.interval "httpSDConfigs" $shards) $login }}
{{- with $cluster }}{{ $_ := set $spec "relabelings" . }}{{ end }}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata:
  {{- include "rocewatch.metadata" (dict "root" . "component" "switch" "name" "switches" "labels" $scrape.labels) | nindent 2 }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}
