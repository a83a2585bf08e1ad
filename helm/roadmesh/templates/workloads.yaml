{{- range $name, $workload := include "roadmesh.workloads" . | fromJson }}
{{- $spools := has "ingest" .services }}
{{- $_ := set . "fetchesFrom" (include "roadmesh.fetchesFrom" (list $ .)) }}
---
apiVersion: apps/v1
kind: {{ if $spools }}StatefulSet{{ else }}Deployment{{ end }}
metadata: {{- include "roadmesh.metadata" (list $ $name $name) | nindent 2 }}
spec:
  {{- if not .autoscaling }}
  replicas: {{ .replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "roadmesh.podLabels" (list $ $name) | nindent 6 }}
  {{- if $spools }}
  serviceName: {{ include "roadmesh.fullname" $ }}-{{ $name }}
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.spool.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ int $.Values.spool.sizeGi }}Gi}
  {{- else }}
  {{- include "roadmesh.strategy" . | nindent 2 }}
  {{- end }}
  template:
    metadata:
      labels: {{- include "roadmesh.podLabels" (list $ $name) | nindent 8 }}
      annotations:
        checksum/config: {{ include "roadmesh.config" (list $ .) | sha256sum | quote }}
    spec:
      {{- include "roadmesh.podSettings" (list $ .) | nindent 6 }}
      {{- include "roadmesh.spread" (list $ $name) | nindent 6 }}
      {{- /* The sleep below, the drain, the 15 s more that roadmesh allows itself, and 5 s to spare. */}}
      terminationGracePeriodSeconds: {{ dig "serve" "drain_s" 10 $.Values.config | ceil | add 25 }}
      containers:
        - {{ include "roadmesh.container" (list $ .) | indent 10 | trim }}
          args: [serve, {{ join "," .services | quote }}, --config, /etc/roadmesh/{{ $name }}.yaml]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
            {{- if has "console" .services }}
            - {name: console, containerPort: 8080}
            {{- end }}
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052, service: readiness}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            {{- /* roadmesh refuses calls from SIGTERM on, and Services take a moment to drop a pod. */}}
            preStop:
              sleep: {seconds: 5}
      {{- include "roadmesh.volumes" (list $ .) | nindent 6 }}
{{- end }}
