{{- define "roadmesh.fullname" -}}
{{ contains "roadmesh" .Release.Name | ternary .Release.Name (print .Release.Name "-roadmesh") }}
{{- end }}

{{- define "roadmesh.selector" -}}
app.kubernetes.io/name: roadmesh
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "roadmesh.labels" -}}
{{ include "roadmesh.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes (list $ WORKLOAD). */}}
{{- define "roadmesh.podLabels" -}}
{{ include "roadmesh.selector" (first .) }}
app.kubernetes.io/component: {{ last . | quote }}
{{- end }}

{{/* Takes (list $ NAME WORKLOAD). */}}
{{- define "roadmesh.metadata" -}}
{{- $root := first . -}}
name: {{ printf "%s-%s" (include "roadmesh.fullname" $root) (index . 1) | quote }}
labels:
  {{- include "roadmesh.labels" $root | nindent 2 }}
  app.kubernetes.io/component: {{ last . | quote }}
{{- end }}
