{{- if .Values.triton.enabled }}
{{- $triton := .Values.triton }}
{{- $filler := dict
  "modelsOnly" true
  "fetchesFrom" (and (include "roadmesh.needsFetching" .) "storage")
  "resources" (dict "requests" (dict "cpu" "500m" "memory" "3Gi") "limits" (dict "memory" "3Gi"))
-}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "roadmesh.metadata" (list . "triton" "triton") | nindent 2 }}
spec:
  replicas: {{ $triton.replicas }}
  progressDeadlineSeconds: 2400
  selector:
    matchLabels: {{- include "roadmesh.podLabels" (list . "triton") | nindent 6 }}
  {{- include "roadmesh.strategy" $triton | nindent 2 }}
  template:
    metadata:
      labels: {{- include "roadmesh.podLabels" (list . "triton") | nindent 8 }}
      annotations:
        checksum/config: {{ include "roadmesh.modelsConfig" . | sha256sum | quote }}
    spec:
      {{- include "roadmesh.podSettings" (list . $triton) | nindent 6 }}
      {{- include "roadmesh.spread" (list . "triton") | nindent 6 }}
      terminationGracePeriodSeconds: 45
      initContainers:
        - {{ include "roadmesh.container" (list . $filler) | indent 10 | trim }}
          args: [models, --repository, /data/repository, --config, /etc/roadmesh/models.yaml]
      containers:
        - name: triton
          image: {{ quote $triton.image }}
          {{- include "roadmesh.containerSettings" (list . $triton) | nindent 10 }}
          args:
            - tritonserver
            - --model-repository=/data/repository
            {{- if $triton.tensorrt }}
            - --model-config-name=tensorrt
            {{- end }}
            {{- /* A client looks the name up, and so finds new replicas, only when a connection ends. */}}
            - --grpc-max-connection-age=300000
          env:
            - {name: HOME, value: /tmp}
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          {{- /* Half an hour, for TensorRT's engines. */}}
          startupProbe:
            httpGet: {port: http, path: /v2/health/live}
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {port: http, path: /v2/health/live}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {port: http, path: /v2/health/ready}
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data, readOnly: true}
      {{- include "roadmesh.volumes" (list . $filler) | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "roadmesh.metadata" (list . "triton" "triton") | nindent 2 }}
spec:
  {{- /* Clients spread their calls over all addresses of the name. */}}
  clusterIP: None
  selector: {{- include "roadmesh.podLabels" (list . "triton") | nindent 4 }}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc}
    - {name: metrics, port: 8002, targetPort: metrics}
{{- end }}
