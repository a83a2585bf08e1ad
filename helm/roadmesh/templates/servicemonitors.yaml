{{- with .Values.monitoring.serviceMonitors }}
{{- if .enabled }}
{{- $settings := . }}
{{- range $job := list "roadmesh" (and $.Values.triton.enabled "roadmesh-triton") | compact }}
{{- $isTriton := ne $job "roadmesh" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "roadmesh.fullname" $ }}{{ if $isTriton }}-triton{{ end }}
  labels: {{- merge (dict) $settings.labels (include "roadmesh.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "roadmesh.selector" $ | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: {{ ternary "In" "NotIn" $isTriton }}, values: [triton]}
  endpoints:
    - port: metrics
      interval: {{ $settings.interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ $job }}}
        - {action: replace, targetLabel: release, replacement: {{ quote $.Release.Name }}}
        - action: replace
          targetLabel: workload
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
{{- end }}
{{- end }}
{{- end }}
