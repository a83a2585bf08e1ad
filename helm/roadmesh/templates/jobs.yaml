{{- $jobs := dict
  "migrate" (dict "args" (list "migrate"))
  "models" (dict "args" (list "models") "modelsOnly" true "fetchesFrom" (and (include "roadmesh.needsFetching" .) "huggingFace"))
  "cameras" (dict "args" (list "cameras" "import" "/etc/cameras/cameras.csv" "--with-urls") "cameras" .Values.cameras.secret)
}}
{{- range $name := include "roadmesh.jobs" . | fromJsonArray }}
{{- $memory := eq $name "models" | ternary "6Gi" "1Gi" }}
{{- $resources := dict "requests" (dict "cpu" "250m" "memory" "1Gi") "limits" (dict "memory" $memory) }}
{{- $job := merge (get $jobs $name) $.Values.jobs (dict "resources" $resources) }}
{{- $template := include "roadmesh.jobPod" (list $ $name $job) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- if eq $name "cameras" }}
  {{- /* Only once: a later run would bring back the cameras that an admin has removed. */}}
  {{- include "roadmesh.metadata" (list $ $name $name) | nindent 2 }}
  annotations:
    helm.sh/hook: post-install
  {{- else }}
  {{- /* A job cannot be changed, so a change makes another. As a hook it could not read this release's ConfigMap. */}}
  {{- include "roadmesh.metadata" (list $ (printf "%s-%s" $name (sha256sum $template | trunc 8)) $name) | nindent 2 }}
  {{- end }}
spec:
  backoffLimit: 6
  template: {{- $template | nindent 4 }}
{{- end }}

{{- /* Takes (list $ NAME JOB). */}}
{{- define "roadmesh.jobPod" -}}
{{- $root := first . }}
{{- $pod := list $root (last .) }}
{{- $file := ternary "/etc/roadmesh/jobs.yaml" "/etc/roadmesh/models.yaml" (empty (last .).modelsOnly) -}}
metadata:
  labels: {{- include "roadmesh.podLabels" (initial .) | nindent 4 }}
  annotations:
    checksum/config: {{ include "roadmesh.config" (list $root dict) | sha256sum | quote }}
spec:
  {{- include "roadmesh.podSettings" $pod | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{ include "roadmesh.container" $pod | indent 6 | trim }}
      args: {{ concat (last .).args (list "--config" $file) | toJson }}
  {{- include "roadmesh.volumes" $pod | nindent 2 }}
{{- end }}
