{{- if .Values.networkPolicy.enabled }}
{{- $peers := .Values.networkPolicy }}
{{- $triton := list (dict "podSelector" (dict "matchLabels" (include "roadmesh.podLabels" (list . "triton") | fromYaml))) }}
{{- $stores := "" }}
{{- range $store, $label := dict "kafka" "strimzi.io/cluster" "cassandra" "cassandra.datastax.com/cluster" }}
  {{- /* Servers of the user's own may advertise other ports than those that are listed. */}}
  {{- $rule := list (get $peers $store) list }}
  {{- if not (first $rule) }}
    {{- $pods := dict "podSelector" (dict "matchLabels" (dict $label (print "roadmesh-" $store))) }}
    {{- $rule = list (list $pods) (list (first (get $.Values $store).servers | splitList ":" | last)) }}
  {{- end }}
  {{- $stores = print $stores (include "roadmesh.egress" $rule) }}
{{- end }}
{{- $storage := include "roadmesh.egress" (list (and .Values.storage.url $peers.storage) list) }}
{{- $huggingFace := include "roadmesh.egress" (list $peers.huggingFace list) -}}
# Shuts every pod of the release in, apart from DNS. The other policies each open what one workload needs.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "roadmesh.fullname" . }}
  labels: {{- include "roadmesh.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "roadmesh.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with $peers.prometheus }}
  ingress:
    - from: {{- include "roadmesh.peers" . | nindent 8 }}
      ports: [{port: 9464}, {port: 8002}]
  {{- end }}
  egress:
    {{- /* To any address, since a cache on the node has no pod to select. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]

{{- range $name, $workload := include "roadmesh.workloads" . | fromJson }}
{{- $runsModels := include "roadmesh.runsModels" . }}
{{- $isFront := eq $name "front" }}
{{ include "roadmesh.policy" (list $ $name) }}
  {{- if and $peers.clients (or $isFront $runsModels) }}
  ingress:
    - from: {{- include "roadmesh.peers" $peers.clients | nindent 8 }}
      ports: [{port: 50051}{{ if $isFront }}, {port: 8080}{{ end }}]
  {{- end }}
  egress:
    {{- $stores }}
    {{- $storage }}
    {{- if has "ingest" .services }}{{ include "roadmesh.egress" (list $peers.cameras list) }}{{ end }}
    {{- if has "watch" .services }}{{ include "roadmesh.egress" (list $peers.webhooks list) }}{{ end }}
    {{- if eq "huggingFace" (include "roadmesh.fetchesFrom" (list $ .)) }}{{ $huggingFace }}{{ end }}
    {{- /* The front too, for `roadmesh doctor`. */}}
    {{- if or $runsModels $isFront }}
      {{- include "roadmesh.egress" (list (and $.Values.triton.enabled $triton) (list 8001)) }}
      {{- include "roadmesh.egress" (list (and $.Values.triton.address $peers.triton) list) }}
    {{- end }}
{{- end }}

{{- range $name := include "roadmesh.jobs" . | fromJsonArray }}
{{- $egress := $storage }}
{{- if ne $name "models" }}
  {{- $egress = print $stores $egress }}
{{- else if include "roadmesh.needsFetching" $ }}
  {{- $egress = print $egress $huggingFace }}
{{- end }}
{{ include "roadmesh.policy" (list $ $name) }}
  {{- with $egress }}
  egress: {{- . }}
  {{- end }}
{{- end }}

{{- if .Values.triton.enabled }}
{{ include "roadmesh.policy" (list . "triton") }}
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "roadmesh.selector" . | nindent 14 }}
      ports: [{port: 8001}]
  {{- with $storage }}
  egress: {{- . }}
  {{- end }}
{{- end }}
{{- end }}

{{- /* Takes (list $ NAME). */}}
{{- define "roadmesh.policy" -}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "roadmesh.metadata" (append . (last .)) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "roadmesh.podLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
{{- end }}

{{- /* Takes (list PEERS PORTS). No peers give no rule, since a rule with no peers lets everything pass. */}}
{{- define "roadmesh.egress" }}
{{- if first . }}
    - to: {{- include "roadmesh.peers" (first .) | nindent 8 }}
      {{- with last . }}
      ports:
        {{- range . }}
        - port: {{ . }}
        {{- end }}
      {{- end }}
{{- end }}
{{- end }}

{{- define "roadmesh.peers" }}
{{- $peers := list }}
{{- range . }}
  {{- $peers = append $peers (kindIs "string" . | ternary (dict "ipBlock" (dict "cidr" .)) .) }}
{{- end }}
{{- toYaml $peers }}
{{- end }}
