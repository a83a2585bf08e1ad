{{- /* What values.schema.json cannot say. Every fault is reported at once, each after its value's name. */}}
{{- $faults := list }}
{{- range $check := list "required" "placement" "gpus" "stores" "exposure" "network" "cluster" }}
  {{- range include (print "roadmesh.check." $check) $ | splitList "\n" }}
    {{- $faults = append $faults (trim .) }}
  {{- end }}
{{- end }}
{{- with compact $faults }}{{ fail (print "\n" (join "\n" .)) }}{{ end }}

{{- define "roadmesh.check.required" }}
{{ if not .Values.image.repository }}
  image.repository: give the repository that you pushed roadmesh's images to
{{ end }}
{{ if not .Values.admin.secret }}
  admin.secret: name a Secret whose `api-key` is the first admin's key; there is no default one
{{ end }}
{{ with .Values.config.timezone }}
  {{/* Helm takes a zone that it does not know for UTC, and on a machine with no zone data it knows none. */}}
  {{ $unknown := and (eq "UTC" (dateInZone "MST" now .)) (ne "UTC" (dateInZone "MST" now "Europe/Berlin")) }}
  {{ if and $unknown (not (hasSuffix "UTC" .)) }}
    config.timezone: {{ quote . }} is not an IANA name such as Europe/Berlin
  {{ end }}
{{ end }}
{{ if gt (len (include "roadmesh.fullname" .)) 35 }}
  the release's name: {{ include "roadmesh.fullname" . }} is over 35 characters, too long to begin a pod's name
{{ end }}
{{ end }}

{{- define "roadmesh.check.placement" }}
{{ range $stage := list "decode" "detect" "track" "recognize" }}
  {{ $runners := list }}
  {{ range $name, $worker := $.Values.workers }}
    {{ if has $stage .services }}{{ $runners = append $runners (printf "workers.%s.services" $name) }}{{ end }}
  {{ end }}
  {{ if and $.Values.workers (not $runners) }}
    workers: none of them runs {{ $stage }}
  {{ else if gt (len $runners) 1 }}
    {{ join " and " $runners }}: only one worker may run {{ $stage }}; give that one more replicas
  {{ end }}
{{ end }}
{{ if not .Values.workers }}
  workers: there are none; add --values with one of the chart's profiles/, which are cpu.yaml, gpu.yaml and split.yaml
{{ end }}
{{ range $name, $worker := .Values.workers }}
  {{ if has $name (list "front" "triton" "api" "console" "jobs" "migrate" "models" "cameras") }}
    workers.{{ $name }}: the chart uses that name itself
  {{ end }}
  {{ with .autoscaling }}
    {{ if gt (int .min) (int .max) }}
      workers.{{ $name }}.autoscaling.min: is above workers.{{ $name }}.autoscaling.max
    {{ end }}
    {{ if hasKey $worker "replicas" }}
      workers.{{ $name }}.replicas: contradicts workers.{{ $name }}.autoscaling; give only one
    {{ end }}
    {{ if has "ingest" $worker.services }}
      workers.{{ $name }}.autoscaling: ingest cannot autoscale, since a replica that is removed keeps its unsent video
    {{ end }}
    {{ if not (without $worker.services "worker") }}
      workers.{{ $name }}.autoscaling: it follows a built-in stage's lag, and worker alone has none; give replicas
    {{ end }}
    {{ if not $.Values.autoscaling.prometheusUrl }}
      autoscaling.prometheusUrl: workers.{{ $name }}.autoscaling needs it
    {{ end }}
    {{ if not $.Values.monitoring.serviceMonitors.enabled }}
      monitoring.serviceMonitors.enabled: workers.{{ $name }}.autoscaling needs it, for the lag
    {{ end }}
  {{ end }}
{{ end }}
{{ end }}

{{- define "roadmesh.check.gpus" }}
{{ $triton := .Values.triton }}
{{ $dali := eq "dali" (.Values.config.decoder | default "") }}
{{ range $name, $worker := .Values.workers }}
  {{ $decodes := and $dali (has "decode" .services) }}
  {{ $detects := and (or (has "detect" .services) (has "worker" .services)) (not (include "roadmesh.usesTriton" $)) }}
  {{ if and .gpu (not (or $decodes $detects)) }}
    workers.{{ $name }}.gpu: nothing there would use it; only detect and worker without Triton do, and decode with config.decoder dali
  {{ else if and $decodes (not .gpu) }}
    config.decoder: dali needs workers.{{ $name }}.gpu
  {{ end }}
{{ end }}
{{ if and $triton.enabled $triton.address }}
  triton.address: contradicts triton.enabled; use the chart's Triton or your own
{{ end }}
{{ if and $triton.enabled (not $triton.image) }}
  triton.image: give the full name of NVIDIA's tritonserver image, 25.10-py3 or later
{{ end }}
{{ if and $triton.tensorrt (not (and $triton.enabled $triton.gpu)) }}
  triton.tensorrt: needs triton.enabled and triton.gpu
{{ end }}
{{ if and $triton.enabled (has .Values.config.precision (list "int8" "bf16")) }}
  config.precision: contradicts triton.enabled, whose precision triton.tensorrt sets
{{ end }}
{{ if and .Values.config.triton (not (include "roadmesh.usesTriton" .)) }}
  config.triton: needs triton.enabled or triton.address
{{ end }}
{{ end }}

{{- define "roadmesh.check.stores" }}
{{ $storage := .Values.storage }}
{{ if and $storage.url $storage.claim }}
  storage.claim: contradicts storage.url; give only one
{{ else if and (include "roadmesh.needsFetching" .) (not (or $storage.url $storage.claim)) }}
  config.detector: another than the default, here or for a camera, needs storage.url, storage.claim or models.inImage
{{ end }}
{{ range $name, $worker := .Values.workers }}
  {{ if and (has "worker" .services) (not (or $storage.url $storage.claim)) }}
    workers.{{ $name }}.services: worker needs storage.url or storage.claim, where it reads the video of tasks
  {{ end }}
{{ end }}
{{ if and $storage.url (not $storage.secret) }}
  storage.secret: storage.url needs it
{{ end }}
{{ if and $storage.caSecret (hasPrefix "http:" ($storage.endpoint | default "")) }}
  storage.caSecret: contradicts storage.endpoint, which is not https
{{ end }}
{{ range $key := list "endpoint" "region" "secret" "caSecret" }}
  {{ if and (get $storage $key) (not $storage.url) }}
    storage.{{ $key }}: needs storage.url
  {{ end }}
{{ end }}
{{ range $name := list "kafka" "cassandra" }}
  {{ $store := index $.Values $name }}
  {{ if and $store.caSecret (not $store.tls) }}
    {{ $name }}.caSecret: contradicts {{ $name }}.tls, which is false
  {{ end }}
{{ end }}
{{ if and .Values.kafka.secret (not .Values.kafka.username) }}
  kafka.username: kafka.secret needs it
{{ end }}
{{ if and (dig "cassandra" "tls_name" "" .Values.config) (not .Values.cassandra.tls) }}
  config.cassandra.tls_name: needs cassandra.tls
{{ end }}
{{ $spoolMb := dig "ingest" "spool_mb" 2000 .Values.config | float64 }}
{{ if gt $spoolMb (mulf .Values.spool.sizeGi 750) }}
  spool.sizeGi: config.ingest.spool_mb needs at least {{ divf $spoolMb 750 | ceil }}, to leave room beside the spool
{{ end }}
{{ end }}

{{- define "roadmesh.check.exposure" }}
{{ $ingress := .Values.ingress }}
{{ if $ingress.enabled }}
  {{ if not $ingress.tlsSecret }}
    ingress.tlsSecret: ingress.enabled needs it, or passwords and plates would travel unencrypted
  {{ end }}
  {{ if not (or $ingress.console.host $ingress.api.host) }}
    ingress.console.host: ingress.enabled needs it or ingress.api.host
  {{ else if eq $ingress.console.host $ingress.api.host }}
    ingress.api.host: must differ from ingress.console.host
  {{ end }}
  {{ if and $ingress.api.host .Values.api.tlsSecret }}
    api.tlsSecret: contradicts ingress.api.host; end TLS at the ingress or at the services
  {{ end }}
  {{ if and $ingress.console.host (eq $ingress.controller "other") (gt (int .Values.front.replicas) 1) (not $ingress.console.annotations) }}
    ingress.console.annotations: with front.replicas above 1, give your controller's for sticky sessions
  {{ end }}
{{ else if or $ingress.console.host $ingress.api.host }}
  ingress.enabled: is false, and yet a host is given
{{ end }}
{{ if and (ne .Values.api.type "ClusterIP") (not .Values.api.tlsSecret) }}
  api.tlsSecret: api.type {{ .Values.api.type }} needs it, or keys and plates would travel unencrypted
{{ end }}
{{ end }}

{{- define "roadmesh.check.network" }}
{{ $peers := .Values.networkPolicy }}
{{ if $peers.enabled }}
  {{ if not (kindIs "slice" $peers.cameras) }}
    networkPolicy.cameras: list the networks of your cameras, such as [10.20.0.0/16], or give [] if all of them push
  {{ end }}
  {{ $needed := dict
    "clients" (and (or .Values.ingress.enabled (ne .Values.api.type "ClusterIP")) "the ingress controller or the load balancer's callers")
    "prometheus" (and .Values.monitoring.serviceMonitors.enabled "Prometheus")
    "kafka" (and (ne (join "," .Values.kafka.servers) "roadmesh-kafka-kafka-bootstrap:9093") "kafka.servers")
    "cassandra" (and (ne (join "," .Values.cassandra.servers) "roadmesh-cassandra-dc1-service:9042") "cassandra.servers")
    "storage" (and .Values.storage.url "storage.url")
    "triton" (and .Values.triton.address "triton.address")
    "huggingFace" (and (include "roadmesh.needsFetching" .) "Hugging Face, which the detector is fetched from")
  }}
  {{ range $key, $what := $needed }}
    {{ if and $what (not (get $peers $key)) }}
      networkPolicy.{{ $key }}: is empty, which would block {{ $what }}
    {{ end }}
  {{ end }}
{{ end }}
{{ end }}

{{- define "roadmesh.check.cluster" }}
{{ $apis := .Capabilities.APIVersions }}
{{/* Only a real cluster lists kinds, so `helm template` passes. */}}
{{ if $apis.Has "apps/v1/Deployment" }}
  {{ range $name, $worker := .Values.workers }}
    {{ if and .autoscaling (not ($apis.Has "keda.sh/v1alpha1/ScaledObject")) }}
      workers.{{ $name }}.autoscaling: this cluster has no KEDA
    {{ end }}
  {{ end }}
  {{ range $key, $kind := dict "serviceMonitors" "ServiceMonitor" "rules" "PrometheusRule" }}
    {{ if and (get $.Values.monitoring $key).enabled (not ($apis.Has (print "monitoring.coreos.com/v1/" $kind))) }}
      monitoring.{{ $key }}.enabled: this cluster has no Prometheus operator
    {{ end }}
  {{ end }}
{{ end }}
{{ end }}
