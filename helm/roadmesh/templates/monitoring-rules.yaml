{{- with .Values.monitoring.rules }}
{{- $scope := printf "namespace=%q, release=%q" $.Release.Namespace $.Release.Name }}
{{- $file := $.Files.Get "files/rules/roadmesh.yaml" | replace `namespace=~".*"` $scope | fromYaml }}
{{- $settings := . }}
{{- $unknown := .disabled }}
{{- $groups := list }}
{{- range $file.groups }}
  {{- $rules := list }}
  {{- range .rules }}
    {{- $unknown = without $unknown .alert }}
    {{- if $settings.runbookUrl }}
      {{- $_ := set .annotations "runbook_url" (print $settings.runbookUrl "#" (lower .alert)) }}
    {{- end }}
    {{- if not (has .alert $settings.disabled) }}{{ $rules = append $rules . }}{{ end }}
  {{- end }}
  {{- if $rules }}{{ $groups = append $groups (dict "name" .name "rules" $rules) }}{{ end }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "\nmonitoring.rules.disabled: there is no alert %s; docs/monitoring.md lists them" (first .)) }}
{{- end }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "roadmesh.fullname" $ | quote }}
  labels: {{- merge (dict) .labels (include "roadmesh.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
