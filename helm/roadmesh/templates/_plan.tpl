{{/* The front and the workers, by name, as JSON. */}}
{{- define "roadmesh.workloads" -}}
{{- $all := deepCopy .Values.workers }}
{{- range $all }}
  {{- if not .resources }}
    {{- $_ := set . "resources" (dict "requests" (dict "cpu" "1" "memory" "2Gi") "limits" (dict "memory" "4Gi")) }}
  {{- end }}
  {{- if not (hasKey . "replicas") }}{{ $_ := set . "replicas" 1 }}{{ end }}
{{- end }}
{{- $services := list "ingest" "index" "watch" "worker" "reid" "query" "control" "console" }}
{{- /* Or the front would take tasks from under a GPU. */}}
{{- range $all }}{{ if has "worker" .services }}{{ $services = without $services "worker" }}{{ end }}{{ end }}
{{- $front := set (deepCopy .Values.front) "services" $services }}
{{- set $all "front" $front | toJson }}
{{- end }}

{{/* The jobs that this release has, as a JSON list. */}}
{{- define "roadmesh.jobs" -}}
{{- $publishes := and (include "roadmesh.storageUrl" .) (not .Values.triton.address) }}
{{- list "migrate" (and $publishes "models") (and .Values.cameras.secret "cameras") | compact | toJson }}
{{- end }}

{{/* The next three give "true" or nothing. */}}
{{- define "roadmesh.usesTriton" -}}
{{ if or .Values.triton.enabled .Values.triton.address }}true{{ end }}
{{- end }}

{{- define "roadmesh.needsFetching" -}}
{{- $detectors := list .Values.config.detector }}
{{- range .Values.config.cameras }}{{ $detectors = append $detectors .detector }}{{ end }}
{{- $others := without (compact $detectors) "facebook/detr-resnet-50" "background" }}
{{- if and $others (not .Values.models.inImage) (not .Values.triton.address) }}true{{ end }}
{{- end }}

{{/* Takes WORKLOAD. */}}
{{- define "roadmesh.runsModels" -}}
{{ if or (has "detect" .services) (has "recognize" .services) (has "worker" .services) }}true{{ end }}
{{- end }}

{{/*
Takes (list $ WORKLOAD). Where it gets a detector that its image lacks: "storage", "huggingFace" or nothing.
torch takes the original weights, which the models job does not publish.
*/}}
{{- define "roadmesh.fetchesFrom" -}}
{{- $root := first . }}
{{- if and (include "roadmesh.needsFetching" $root) (not $root.Values.triton.enabled) (include "roadmesh.runsModels" (last .)) }}
  {{- if (last .).gpu }}huggingFace{{ else }}storage{{ end }}
{{- end }}
{{- end }}
