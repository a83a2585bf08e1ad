{{- if .Values.ingress.enabled }}
{{- $fullname := include "roadmesh.fullname" . }}
{{- $ingress := .Values.ingress }}
{{- $known := include "roadmesh.ingressAnnotations" . | fromYaml }}
{{- range $name := list "console" "api" }}
{{- $own := index $ingress $name }}
{{- if $own.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "roadmesh.metadata" (list $ $name "front") | nindent 2 }}
  {{- with merge (dict) ($own.annotations | default dict) (dig $ingress.controller $name dict $known) }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $own.host }}]
      secretName: {{ quote $ingress.tlsSecret }}
  rules:
    - host: {{ quote $own.host }}
      http:
        paths:
          {{- if eq $name "api" }}
          {{- /* The two services that the front lacks. nginx allows a dot only in a path of this type. */}}
          {{- range $worker, $settings := $.Values.workers }}
          {{- range $service := list "detect" "recognize" }}
          {{- if has $service $settings.services }}
          - path: /roadmesh.v1.{{ title $service }}Service/
            pathType: {{ eq $ingress.controller "nginx" | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service: {name: {{ $fullname }}-{{ $worker }}, port: {name: grpc}}
          {{- end }}
          {{- end }}
          {{- end }}
          {{- end }}
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $fullname }}-{{ $name }}, port: {name: {{ eq $name "api" | ternary "grpc" "console" }}}}
{{- end }}
{{- end }}
{{- end }}

{{- /* By controller and host. The console's links hold plates, so it has no access log. */}}
{{- define "roadmesh.ingressAnnotations" }}
traefik:
  console:
    traefik.ingress.kubernetes.io/router.tls: "true"
    traefik.ingress.kubernetes.io/router.observability.accesslogs: "false"
  api:
    traefik.ingress.kubernetes.io/router.tls: "true"
nginx:
  console:
    nginx.ingress.kubernetes.io/affinity: cookie
    nginx.ingress.kubernetes.io/affinity-mode: persistent
    nginx.ingress.kubernetes.io/enable-access-log: "false"
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "600"
  api:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/upstream-hash-by: $binary_remote_addr
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
{{- end }}
