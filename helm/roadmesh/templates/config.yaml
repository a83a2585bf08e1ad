apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "roadmesh.fullname" . }}-config
  labels: {{- include "roadmesh.labels" . | nindent 4 }}
data:
  jobs.yaml: |
    {{- include "roadmesh.config" (list . dict) | nindent 4 }}
  models.yaml: |
    {{- include "roadmesh.modelsConfig" . | nindent 4 }}
  {{- range $name, $workload := include "roadmesh.workloads" . | fromJson }}
  {{ $name }}.yaml: |
    {{- include "roadmesh.config" (list $ $workload) | nindent 4 }}
  {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "roadmesh.fullname" . }}
  labels: {{- include "roadmesh.labels" . | nindent 4 }}
automountServiceAccountToken: false
