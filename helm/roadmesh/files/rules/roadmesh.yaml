# Prometheus reads this file as it is. The chart narrows each namespace matcher to its own release.
groups:
  - name: roadmesh.video
    rules:
      - alert: RoadmeshVideoLeftOut
        expr: |
          sum by (namespace, instance) (rate(roadmesh_ingest_frames_total{namespace=~".*", fate="gap"}[5m]))
          / sum by (namespace, instance) (rate(roadmesh_ingest_frames_total{namespace=~".*"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Ingest {{ $labels.instance }} is leaving out {{ $value | humanizePercentage }} of its live video.
          runbook_url: docs/runbooks.md#roadmeshvideoleftout
      - alert: RoadmeshSpoolFilling
        expr: roadmesh_spool_used_bytes{namespace=~".*"} / roadmesh_spool_limit_bytes{namespace=~".*"} > 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The spool of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
          runbook_url: docs/runbooks.md#roadmeshspoolfilling
      - alert: RoadmeshDiskFull
        expr: roadmesh_faults{namespace=~".*", component="disk"} > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The disk of {{ $labels.instance }} is full, so it takes no video.
          runbook_url: docs/runbooks.md#roadmeshdiskfull
      - alert: RoadmeshDiskFilling
        expr: |
          predict_linear(roadmesh_disk_free_bytes{namespace=~".*"}[6h], 24 * 3600) < roadmesh_disk_reserve_bytes{namespace=~".*"}
          and roadmesh_disk_free_bytes{namespace=~".*"} / roadmesh_disk_size_bytes{namespace=~".*"} < 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: At this rate the disk of {{ $labels.instance }} is full within a day.
          runbook_url: docs/runbooks.md#roadmeshdiskfilling
      - alert: RoadmeshDeadLetters
        expr: sum by (namespace, stage) (increase(roadmesh_stage_dead_letters_total{namespace=~".*"}[10m])) > 0
        # Longer than the window, so that one damaged segment is not enough.
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage keeps giving up on records.
          runbook_url: docs/runbooks.md#roadmeshdeadletters

  - name: roadmesh.cameras
    rules:
      - alert: RoadmeshCameraDown
        # A fleet that fails together is one alert, the next.
        expr: |
          max by (namespace, camera) (roadmesh_camera_state{namespace=~".*", state="down"})
          unless on (namespace) roadmesh_cameras{namespace=~".*", state="down"} > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The camera {{ $labels.camera }} gives no video.
          runbook_url: docs/runbooks.md#roadmeshcameradown
      - alert: RoadmeshManyCamerasDown
        expr: |
          max by (namespace) (roadmesh_cameras{namespace=~".*", state="down"}) > 20
          or
          max by (namespace) (roadmesh_cameras{namespace=~".*", state="down"})
          > sum by (namespace) (max by (namespace, state) (roadmesh_cameras{namespace=~".*", state=~"live|behind"}))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Cameras that give no video: {{ $value }}."
          runbook_url: docs/runbooks.md#roadmeshmanycamerasdown
      - alert: RoadmeshViewChanged
        expr: sum by (namespace) (max by (namespace, camera) (roadmesh_camera_view_changed{namespace=~".*"})) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Cameras that have been turned or covered: {{ $value }}."
          runbook_url: docs/runbooks.md#roadmeshviewchanged
      - alert: RoadmeshReadRateFell
        # Against the same hour of yesterday, since every night reads worse than its day.
        expr: |
          sum by (namespace) (increase(roadmesh_sightings_total{namespace=~".*", outcome="read"}[1h]))
          / (sum by (namespace) (increase(roadmesh_sightings_total{namespace=~".*", outcome=~"read|unread"}[1h])) > 100)
          < 0.5 * sum by (namespace) (increase(roadmesh_sightings_total{namespace=~".*", outcome="read"}[1h] offset 1d))
          / (sum by (namespace) (increase(roadmesh_sightings_total{namespace=~".*", outcome=~"read|unread"}[1h] offset 1d)) > 100)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of plates are read, under half of yesterday's rate."
          runbook_url: docs/runbooks.md#roadmeshreadratefell

  - name: roadmesh.pace
    rules:
      - alert: RoadmeshStageBehind
        expr: max by (namespace, workload, stage) (roadmesh_stage_lag_seconds{namespace=~".*"}) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage of {{ $labels.workload }} is {{ $value | humanizeDuration }} behind.
          runbook_url: docs/runbooks.md#roadmeshstagebehind
      - alert: RoadmeshStageHoursBehind
        expr: max by (namespace, workload, stage) (roadmesh_stage_lag_seconds{namespace=~".*"}) > 3 * 3600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.stage }} stage is {{ $value | humanizeDuration }} behind, and Kafka may delete its input.
          runbook_url: docs/runbooks.md#roadmeshstagehoursbehind
      - alert: RoadmeshSightingsLate
        expr: |
          histogram_quantile(0.95,
            sum by (namespace, le) (rate(roadmesh_capture_to_searchable_seconds_bucket{namespace=~".*"}[5m]))) > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Live video takes over a minute to become searchable.
          runbook_url: docs/runbooks.md#roadmeshsightingslate
      - alert: RoadmeshTritonQueueing
        # The mean wait of a request, in seconds.
        expr: |
          sum by (namespace, model) (rate(nv_inference_queue_duration_us{namespace=~".*"}[5m])) / 1e6
          / sum by (namespace, model) (rate(nv_inference_request_success{namespace=~".*"}[5m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Requests for {{ $labels.model }} wait {{ $value | humanizeDuration }} in Triton's queue.
          runbook_url: docs/runbooks.md#roadmeshtritonqueueing

  - name: roadmesh.processes
    rules:
      - alert: RoadmeshServiceMissing
        # A service with no replica has no lag, so nothing else would show it.
        expr: |
          absent(roadmesh_service_running{namespace=~".*", name="ingest"})
          or absent(roadmesh_service_running{namespace=~".*", name="decode"})
          or absent(roadmesh_service_running{namespace=~".*", name="detect"})
          or absent(roadmesh_service_running{namespace=~".*", name="track"})
          or absent(roadmesh_service_running{namespace=~".*", name="recognize"})
          or absent(roadmesh_service_running{namespace=~".*", name="index"})
          or absent(roadmesh_service_running{namespace=~".*", name="watch"})
          or absent(roadmesh_service_running{namespace=~".*", name="query"})
          or absent(roadmesh_service_running{namespace=~".*", name="control"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process runs {{ $labels.name }}.
          runbook_url: docs/runbooks.md#roadmeshservicemissing
      - alert: RoadmeshProcessDown
        expr: up{namespace=~".*", job=~"roadmesh|roadmesh-triton"} == 0
        # Long enough for Triton to build its TensorRT engines.
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer Prometheus."
          runbook_url: docs/runbooks.md#roadmeshprocessdown
      - alert: RoadmeshProcessRestarting
        expr: changes(process_start_time_seconds{namespace=~".*", job="roadmesh"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has started {{ $value }} times in half an hour."
          runbook_url: docs/runbooks.md#roadmeshprocessrestarting
      - alert: RoadmeshComponentUnreachable
        expr: max by (namespace, component) (roadmesh_faults{namespace=~".*", component=~"kafka|store|storage|triton"}) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: roadmesh cannot use its {{ $labels.component }}.
          runbook_url: docs/runbooks.md#roadmeshcomponentunreachable
      - alert: RoadmeshFault
        expr: |
          max by (namespace, workload, component) (
            roadmesh_faults{namespace=~".*", component!~"kafka|store|storage|triton|disk|spool"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.workload }} keeps retrying something ({{ $labels.component }})."
          runbook_url: docs/runbooks.md#roadmeshfault
      - alert: RoadmeshModelFailing
        expr: |
          sum by (namespace, model) (rate(roadmesh_model_calls_total{namespace=~".*", outcome="failed"}[5m]))
          / sum by (namespace, model) (rate(roadmesh_model_calls_total{namespace=~".*"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls of the {{ $labels.model }} fail."
          runbook_url: docs/runbooks.md#roadmeshmodelfailing

  - name: roadmesh.users
    rules:
      - alert: RoadmeshCallsFailing
        # By method, or a stream of pushed frames would hide that every search fails.
        expr: |
          sum by (namespace, method) (rate(roadmesh_rpc_calls_total{namespace=~".*", code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
          / sum by (namespace, method) (rate(roadmesh_rpc_calls_total{namespace=~".*"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls of {{ $labels.method }} fail."
          runbook_url: docs/runbooks.md#roadmeshcallsfailing
      - alert: RoadmeshSearchesSlow
        # The others read whole periods, and take as long as those are.
        expr: |
          histogram_quantile(0.95, sum by (namespace, le) (
            rate(roadmesh_rpc_seconds_bucket{namespace=~".*", method=~".*QueryService/(Trajectory|Search|GetCrop)"}[10m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over one search in twenty takes more than 10 s.
          runbook_url: docs/runbooks.md#roadmeshsearchesslow
      - alert: RoadmeshWebhookFailing
        # Tries are at most 5 minutes apart, unless the receiver asks for more.
        expr: sum by (namespace) (increase(roadmesh_webhook_tries_total{namespace=~".*", outcome="failed"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A webhook keeps failing, and its alerts wait.
          runbook_url: docs/runbooks.md#roadmeshwebhookfailing
