{{- $settings := .Values.monitoring.dashboards }}
{{- if $settings.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: "{{ include "roadmesh.fullname" . }}-dashboards"
  labels: {{- merge (dict) $settings.labels (include "roadmesh.labels" . | fromYaml) | toYaml | nindent 4 }}
  {{- with $settings.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* Grafana's sidecar puts all ConfigMaps' files in one folder, so the names must be ours alone. */}}
  {{- range $path, $text := .Files.Glob "files/dashboards/*.json" }}
  roadmesh-{{ base $path }}: {{ toString $text | mustFromJson | toRawJson | quote }}
  {{- end }}
{{- end }}
