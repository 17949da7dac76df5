{{/* A pod template. Takes root, component, port and args; optionally shard, nodeSelector, container, mounts and volumes. */}}
{{- define "rocewatch.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .component -}}
{{- $web := $values.web.secretName -}}
{{- $args := .args | default list -}}
{{- if $web }}{{ $args = append $args "--web.config.file=/etc/rocewatch-web/web.yml" }}{{ end -}}
metadata:
  labels:
    {{- include "rocewatch.selector" . | nindent 4 }}
  annotations:
    checksum/config: {{ include "rocewatch.configData" . | sha256sum | quote }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  {{- if $own.hostNetwork }}
  hostNetwork: true
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with $own.priorityClassName }}
  priorityClassName: {{ quote . }}
  {{- end }}
  nodeSelector: {{ $own.nodeSelector | default .nodeSelector | default dict | toJson }}
  tolerations: {{ $own.tolerations | default list | toJson }}
  {{- if ne .component "node" }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 14791
    runAsGroup: 14791
    fsGroup: 14791
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args: {{ toJson $args }}
      {{- if .container }}
      {{- .container | nindent 6 }}
      {{- else }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      {{- end }}
      ports:
        - {name: http, containerPort: {{ .port }}}
      {{- range $probe, $path := dict "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
      {{ $probe }}:
        {{- if $web }}
        # The health routes are behind web.yml too, and the kubelet has no certificate or password.
        tcpSocket: {port: http}
        {{- else }}
        httpGet: {path: {{ $path }}, port: http}
        {{- end }}
        periodSeconds: 15
        timeoutSeconds: 10
        failureThreshold: 8
      {{- end }}
      resources: {{ $own.resources | default dict | toJson }}
      volumeMounts:
        - {name: config, mountPath: /etc/rocewatch, readOnly: true}
        - {name: tmp, mountPath: /tmp}
        {{- if $web }}
        - {name: web, mountPath: /etc/rocewatch-web, readOnly: true}
        {{- end }}
        {{- range .mounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - name: config
      projected:
        defaultMode: 288  # 0440
        sources:
          - configMap: {name: {{ include "rocewatch.name" .root }}-{{ .component }}}
          {{- with $own.secretName }}
          - secret: {name: {{ quote . }}}
          {{- end }}
    - {name: tmp, emptyDir: {}}
    {{- if $web }}
    - {name: web, secret: {secretName: {{ quote $web }}, defaultMode: 288}}
    {{- end }}
    {{- range .volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{/* Takes what rocewatch.pod takes. Never two pods at once: they would double the logins, or the incidents. */}}
{{- define "rocewatch.deployment" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "rocewatch.metadata" . | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "rocewatch.selector" . | nindent 6 }}
  template:
    {{- include "rocewatch.pod" . | nindent 4 }}
{{- end }}
