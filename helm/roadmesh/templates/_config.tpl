{{- define "roadmesh.storageUrl" -}}
{{ if .Values.storage.claim }}/storage{{ else }}{{ .Values.storage.url | default "" | trimSuffix "/" }}{{ end }}
{{- end }}

{{/* What every process is told, as YAML. */}}
{{- define "roadmesh.sharedConfig" -}}
data: /data
kafka:
  servers: {{ toJson .Values.kafka.servers }}
  {{- with .Values.kafka }}
  {{- if .caSecret }}
  tls: {ca: /etc/tls/kafka/ca.crt}
  {{- else if .tls }}
  tls: true
  {{- end }}
  {{- if .secret }}
  username: {{ quote .username }}
  password: {env: KAFKA_PASSWORD}
  {{- end }}
  {{- end }}
cassandra:
  servers: {{ toJson .Values.cassandra.servers }}
  {{- with .Values.cassandra }}
  {{- if .caSecret }}
  tls: {ca: /etc/tls/cassandra/ca.crt}
  {{- else if .tls }}
  tls: true
  {{- end }}
  {{- if .secret }}
  username: {env: CASSANDRA_USERNAME}
  password: {env: CASSANDRA_PASSWORD}
  {{- end }}
  {{- end }}
{{- if include "roadmesh.usesTriton" . }}
triton:
  address: {{ .Values.triton.address | default (printf "%s-triton:8001" (include "roadmesh.fullname" .)) | quote }}
{{- end }}
{{- if include "roadmesh.storageUrl" . }}
storage:
  url: {{ include "roadmesh.storageUrl" . | quote }}
  {{- range $key, $value := pick .Values.storage "endpoint" "region" }}
  {{- if $value }}
  {{ $key }}: {{ quote $value }}
  {{- end }}
  {{- end }}
  {{- if .Values.storage.secret }}
  access_key: {env: STORAGE_ACCESS_KEY}
  secret_key: {env: STORAGE_SECRET_KEY}
  {{- end }}
  {{- if .Values.storage.caSecret }}
  ca: /etc/tls/storage/ca.crt
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ WORKLOAD). What `roadmesh serve` is told besides. */}}
{{- define "roadmesh.servingConfig" -}}
{{- $values := (first .).Values }}
device: {{ if (last .).gpu }}cuda{{ else }}cpu{{ end }}
{{- if and (has "worker" (last .).services) (not (last .).gpu) }}
decoder: pyav
{{- end }}
serve:
  listen: 0.0.0.0:50051
  probes: 0.0.0.0:50052
  metrics: 0.0.0.0:9464
  allow_remote_metrics: true
  api_keys:
    admin: {env: ROADMESH_ADMIN_KEY}
  {{- if $values.api.tlsSecret }}
  tls: {certificate: /etc/tls/api/tls.crt, key: /etc/tls/api/tls.key}
  {{- end }}
{{- if has "console" (last .).services }}
console:
  listen: 0.0.0.0:8080
  {{- if and $values.ingress.enabled $values.ingress.console.host }}
  url: https://{{ $values.ingress.console.host }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ WORKLOAD), where a job's is empty. The whole file. */}}
{{- define "roadmesh.config" -}}
{{- $root := first . }}
{{- $config := deepCopy $root.Values.config }}
{{- $config = mustMergeOverwrite $config (include "roadmesh.sharedConfig" $root | fromYaml) }}
{{- if last . }}
  {{- $config = mustMergeOverwrite $config (include "roadmesh.servingConfig" . | fromYaml) }}
{{- end }}
{{- toYaml $config }}
{{- end }}

{{/* For preparing models, which needs neither the stores nor their passwords. */}}
{{- define "roadmesh.modelsConfig" -}}
{{- $config := include "roadmesh.config" (list . dict) | fromYaml }}
{{- pick $config "data" "logs" "detector" "cameras" "storage" "reid" | merge (dict "device" "cpu") | toYaml }}
{{- end }}
