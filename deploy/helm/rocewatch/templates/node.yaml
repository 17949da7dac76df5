{{- define "rocewatch.nodeContainer" -}}
# The pod's host name is not the node's, and the configuration takes no variables.
command:
  - sh
  - -c
  - sed "s/@NODE_NAME@/$NODE_NAME/" /etc/rocewatch/rocewatch.yml > /tmp/rocewatch.yml && exec rocewatch "$@"
  - sh
env:
  - name: NODE_NAME
    valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
  - {name: LD_LIBRARY_PATH, value: {{ quote .Values.node.libraryPath }}}
# Gives every /dev/davinci* without claiming an NPU from the device plugin.
securityContext:
  privileged: true
  runAsUser: 0
  runAsGroup: 0
  readOnlyRootFilesystem: true
{{- end }}

{{- if .Values.node.enabled }}
{{- $mounts := list (dict "name" "hccn-log" "mountPath" "/var/log/hccn_tool") }}
{{- $volumes := list (dict "name" "hccn-log" "emptyDir" dict) }}
{{- range $index, $hostPath := .Values.node.hostPaths }}
  {{- $name := printf "host-%d" $index }}
  {{- $mounts = append $mounts (dict "name" $name "mountPath" $hostPath.path "readOnly" true) }}
  {{- $volumes = append $volumes (dict "name" $name "hostPath" $hostPath) }}
{{- end }}
{{- $node := dict "root" . "component" "node" "port" 14791 "args" (list "node" "--config=/tmp/rocewatch.yml")
      "container" (include "rocewatch.nodeContainer" .) "mounts" $mounts "volumes" $volumes
      "nodeSelector" (dict "workerselector" "dls-worker-node") }}
{{ include "rocewatch.configMap" $node }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "rocewatch.metadata" $node | nindent 2 }}
spec:
  updateStrategy:
    type: RollingUpdate
    # Half of the share of unread devices at which RoceMonitoringBlind pages by default.
    rollingUpdate: {maxUnavailable: 5%}
  selector:
    matchLabels:
      {{- include "rocewatch.selector" $node | nindent 6 }}
  template:
    {{- include "rocewatch.pod" $node | nindent 4 }}
{{- end }}
