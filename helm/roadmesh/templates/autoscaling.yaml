{{- range $name, $worker := .Values.workers }}
{{- with .autoscaling }}
{{- $series := printf "job=\"roadmesh\", namespace=%q, release=%q, workload=%q" $.Release.Namespace $.Release.Name $name }}
{{- $authentication := $.Values.autoscaling.authentication }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "roadmesh.metadata" (list $ $name $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "roadmesh.fullname" $ }}-{{ $name }}
  minReplicaCount: {{ .min }}
  maxReplicaCount: {{ .max }}
  advanced:
    horizontalPodAutoscalerConfig:
      {{- /* Each change moves partitions, and the lag is near zero whenever there are enough replicas. */}}
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 60
          policies: [{type: Percent, value: 50, periodSeconds: 120}]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 600}]
  triggers:
    {{- /* Stages keep their offsets in checkpoints, so KEDA's Kafka scaler would see no lag. */}}
    - type: prometheus
      metricType: Value
      metadata:
        serverAddress: {{ quote $.Values.autoscaling.prometheusUrl }}
        query: {{ printf "max(roadmesh_stage_lag_seconds{%s})" $series | quote }}
        threshold: {{ .lagSeconds | default 10 | quote }}
        {{- /* With no data, keep the replicas that there are. */}}
        ignoreNullValues: "false"
        {{- if $authentication.name }}
        authModes: {{ quote $authentication.modes }}
      authenticationRef:
        name: {{ quote $authentication.name }}
        {{- end }}
{{- end }}
{{- end }}
