{{- if include "rocewatch.hasSwitches" . }}
{{ include "rocewatch.configMap" (dict "root" . "component" "switch") }}
{{- $shards := int .Values.switch.shards }}
{{- $persistence := .Values.switch.persistence }}
{{- range $index := until $shards }}
{{- $name := printf "switch-%d" $index }}
{{- $state := dict "name" "state" "emptyDir" dict }}
{{- if $persistence.enabled }}
  {{- $state = dict "name" "state" "persistentVolumeClaim" (dict "claimName" (printf "%s-%s" (include "rocewatch.name" $) $name)) }}
{{- end }}
{{- $shard := dict "root" $ "component" "switch" "name" $name "shard" $index "port" 14792
      "args" (list "switch" "--config=/etc/rocewatch/rocewatch.yml" (printf "--shard=%d/%d" $index $shards))
      "mounts" (list (dict "name" "state" "mountPath" "/var/lib/rocewatch")) "volumes" (list $state) }}
---
{{ include "rocewatch.deployment" $shard }}
---
{{ include "rocewatch.service" $shard }}
{{- if $persistence.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "rocewatch.metadata" $shard | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  {{- with $persistence.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
