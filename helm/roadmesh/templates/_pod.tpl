{{/* Takes (list $ WORKLOAD): who a pod runs as, and where. */}}
{{- define "roadmesh.podSettings" -}}
{{- $root := first . }}
{{- $pod := last . }}
{{- $gpu := ternary $root.Values.gpu dict (eq true ($pod.gpu | default false)) -}}
serviceAccountName: {{ include "roadmesh.fullname" $root | quote }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with $root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $gpu.runtimeClass }}
runtimeClassName: {{ quote . }}
{{- end }}
{{- with merge (dict) ($pod.nodeSelector | default dict) ($gpu.nodeSelector | default dict) }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with concat ($pod.tolerations | default list) ($gpu.tolerations | default list) }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with $pod.affinity }}
affinity: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Takes (list $ NAME). */}}
{{- define "roadmesh.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "roadmesh.podLabels" . | nindent 8 }}
{{- end }}

{{/* Takes WORKLOAD. A new pod would wait for ever for the GPU that the old one holds. */}}
{{- define "roadmesh.strategy" -}}
strategy:
  rollingUpdate: {{ if .gpu }}{maxSurge: 0, maxUnavailable: 1}{{ else }}{maxSurge: 25%, maxUnavailable: 0}{{ end }}
{{- end }}

{{/* Takes (list $ WORKLOAD). */}}
{{- define "roadmesh.containerSettings" -}}
{{- $values := (first .).Values }}
{{- $resources := deepCopy (last .).resources }}
{{- if (last .).gpu }}
  {{- $resources = merge $resources (dict "limits" (dict $values.gpu.resource 1)) }}
{{- end -}}
imagePullPolicy: {{ $values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{- toYaml $resources | nindent 2 }}
{{- end }}

{{/*
Takes (list $ POD): the keys of a container that runs roadmesh. POD is a workload or a job, and may have
  fetchesFrom  as roadmesh.fetchesFrom gives it
  modelsOnly   if it reads models.yaml
  cameras      the Secret of a list of cameras
*/}}
{{- define "roadmesh.container" -}}
{{- $root := first . }}
{{- $pod := last . }}
{{- $values := $root.Values }}
{{- $tag := $values.image.tag | default $root.Chart.AppVersion }}
{{- $prepares := eq "huggingFace" ($pod.fetchesFrom | default "") -}}
name: roadmesh
{{- /* Only the gpu image has torch, which preparing a detector takes. */}}
image: "{{ $values.image.repository }}:{{ $tag }}{{ if or $pod.gpu $prepares }}-gpu{{ end }}"
{{ include "roadmesh.containerSettings" . }}
env:
  - {name: HOME, value: /tmp}
  {{- if $pod.fetchesFrom }}
  - {name: ROADMESH_MODELS, value: /data/models}
  {{- end }}
  {{- if $prepares }}
  - {name: HF_HUB_CACHE, value: /data/huggingface}
  - {name: HF_HUB_OFFLINE, value: "0"}
  {{- end }}
  {{- range $variable, $source := include "roadmesh.secretVariables" . | fromYaml }}
  - name: {{ $variable }}
    valueFrom:
      secretKeyRef: {name: {{ quote $source.name }}, key: {{ $source.key }}}
  {{- end }}
volumeMounts:
  - {name: config, mountPath: /etc/roadmesh, readOnly: true}
  - {name: data, mountPath: /data}
  - {name: tmp, mountPath: /tmp}
  {{- if $values.storage.claim }}
  - {name: storage, mountPath: /storage}
  {{- end }}
  {{- range $name, $_ := include "roadmesh.secretVolumes" . | fromYaml }}
  - {name: {{ $name }}, mountPath: /etc/{{ replace "-" "/" $name }}, readOnly: true}
  {{- end }}
{{- end }}

{{/* Takes (list $ POD). */}}
{{- define "roadmesh.secretVariables" -}}
{{- $values := (first .).Values }}
{{- if (last .).services }}
ROADMESH_ADMIN_KEY: {name: {{ quote $values.admin.secret }}, key: api-key}
{{- end }}
{{- if not (last .).modelsOnly }}
{{- with $values.kafka.secret }}
KAFKA_PASSWORD: {name: {{ quote . }}, key: password}
{{- end }}
{{- with $values.cassandra.secret }}
CASSANDRA_USERNAME: {name: {{ quote . }}, key: username}
CASSANDRA_PASSWORD: {name: {{ quote . }}, key: password}
{{- end }}
{{- end }}
{{- with $values.storage.secret }}
STORAGE_ACCESS_KEY: {name: {{ quote . }}, key: access-key}
STORAGE_SECRET_KEY: {name: {{ quote . }}, key: secret-key}
{{- end }}
{{- end }}

{{/* Takes (list $ POD). The volume `a-b` is mounted at /etc/a/b. */}}
{{- define "roadmesh.secretVolumes" -}}
{{- $values := (first .).Values }}
{{- range $name := ternary (list "kafka" "cassandra" "storage") (list "storage") (empty (last .).modelsOnly) }}
{{- with (index $values $name).caSecret }}
tls-{{ $name }}: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
{{- end }}
{{- end }}
{{- if and (last .).services $values.api.tlsSecret }}
tls-api: {secretName: {{ quote $values.api.tlsSecret }}}
{{- end }}
{{- with (last .).cameras }}
cameras: {secretName: {{ quote . }}, items: [{key: cameras.csv, path: cameras.csv}]}
{{- end }}
{{- end }}

{{/* Takes (list $ POD). */}}
{{- define "roadmesh.volumes" -}}
{{- $root := first . -}}
volumes:
  - name: config
    configMap: {name: "{{ include "roadmesh.fullname" $root }}-config"}
  - {name: tmp, emptyDir: {}}
  {{- if not (has "ingest" ((last .).services | default list)) }}
  - {name: data, emptyDir: {}}
  {{- end }}
  {{- with $root.Values.storage.claim }}
  - name: storage
    persistentVolumeClaim: {claimName: {{ quote . }}}
  {{- end }}
  {{- range $name, $secret := include "roadmesh.secretVolumes" . | fromYaml }}
  - name: {{ $name }}
    secret: {{- toYaml $secret | nindent 6 }}
  {{- end }}
{{- end }}
