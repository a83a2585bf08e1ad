{{- $names := include "roadmesh.workloads" . | fromJson | keys | sortAlpha }}
{{- range $name := append $names (and .Values.triton.enabled "triton") | compact }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "roadmesh.metadata" (list $ $name $name) | nindent 2 }}
spec:
  {{- /* Not minAvailable, with which a single replica would keep its node from ever being drained. */}}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "roadmesh.podLabels" (list $ $name) | nindent 6 }}
{{- end }}
