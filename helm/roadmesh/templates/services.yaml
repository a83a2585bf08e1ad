{{- $traefik := and .Values.ingress.enabled (eq .Values.ingress.controller "traefik") }}
{{- $h2c := ternary (dict "traefik.ingress.kubernetes.io/service.serversscheme" "h2c") dict $traefik }}
{{- $protocol := ternary "kubernetes.io/h2c" "https" (empty .Values.api.tlsSecret) -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "roadmesh.metadata" (list . "api" "front") | nindent 2 }}
  {{- with merge (dict) (.Values.api.annotations | default dict) $h2c }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.api.type }}
  {{- if ne .Values.api.type "ClusterIP" }}
  {{- /* Keeps the caller's address, for the affinity and the network policy. */}}
  externalTrafficPolicy: Local
  {{- end }}
  {{- /* Only the replica that a sender pushed to knows what it has taken. */}}
  sessionAffinity: ClientIP
  selector: {{- include "roadmesh.podLabels" (list . "front") | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: {{ $protocol }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "roadmesh.metadata" (list . "console" "front") | nindent 2 }}
  {{- if $traefik }}
  annotations:
    traefik.ingress.kubernetes.io/service.sticky.cookie: "true"
    traefik.ingress.kubernetes.io/service.sticky.cookie.secure: "true"
    traefik.ingress.kubernetes.io/service.sticky.cookie.httponly: "true"
  {{- end }}
spec:
  {{- /* A log-in is in one replica's memory. */}}
  sessionAffinity: ClientIP
  selector: {{- include "roadmesh.podLabels" (list . "front") | nindent 4 }}
  ports:
    - {name: console, port: 8080, targetPort: console}
{{- range $name, $workload := include "roadmesh.workloads" . | fromJson }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "roadmesh.metadata" (list $ $name $name) | nindent 2 }}
  {{- with $h2c }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  clusterIP: None
  selector: {{- include "roadmesh.podLabels" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: {{ $protocol }}}
    - {name: metrics, port: 9464, targetPort: metrics}
{{- end }}
