# A value is a gauge's, or in quotes what is added each minute. A case's values take the place of the healthy
# ones for its last 40 minutes, or `minutes`. null ends a series. No other alert than those named may fire.
healthy:
  up{job="roadmesh", instance="a"}: 1
  up{job="roadmesh-triton", instance="t"}: 1
  up{job="another program's"}: 0
  process_start_time_seconds{job="roadmesh", instance="a"}: 1000
  roadmesh_service_running{name="ingest"}: 1
  roadmesh_service_running{name="decode"}: 1
  roadmesh_service_running{name="detect"}: 1
  roadmesh_service_running{name="track"}: 1
  roadmesh_service_running{name="recognize"}: 1
  roadmesh_service_running{name="index"}: 1
  roadmesh_service_running{name="watch"}: 1
  roadmesh_service_running{name="query"}: 1
  roadmesh_service_running{name="control"}: 1
  roadmesh_faults{component="kafka"}: 0
  roadmesh_faults{component="disk", instance="a"}: 0
  roadmesh_faults{component="stages", workload="vision"}: 0
  roadmesh_ingest_frames_total{fate="spooled", instance="a"}: "+6000"
  roadmesh_ingest_frames_total{fate="gap", instance="a"}: "+6"
  roadmesh_spool_used_bytes{instance="a"}: 20
  roadmesh_spool_limit_bytes{instance="a"}: 2000
  roadmesh_disk_free_bytes{instance="a"}: 2000
  roadmesh_disk_size_bytes{instance="a"}: 10000
  roadmesh_disk_reserve_bytes{instance="a"}: 500
  roadmesh_camera_view_changed{camera="gate", instance="a"}: 0
  roadmesh_stage_dead_letters_total{stage="decode"}: "+0"
  roadmesh_stage_lag_seconds{stage="decode", workload="vision"}: 3
  roadmesh_cameras{state="live", instance="a"}: 100
  roadmesh_cameras{state="down", instance="a"}: 0
  roadmesh_cameras{state="paused", instance="a"}: 500
  roadmesh_camera_state{camera="gate", state="live", instance="a"}: 1
  roadmesh_sightings_total{outcome="read"}: "+80"
  roadmesh_sightings_total{outcome="unread"}: "+20"
  roadmesh_capture_to_searchable_seconds_bucket{le="60.0"}: "+99"
  roadmesh_capture_to_searchable_seconds_bucket{le="300.0"}: "+100"
  roadmesh_capture_to_searchable_seconds_bucket{le="+Inf"}: "+100"
  roadmesh_model_calls_total{model="detector", outcome="ok"}: "+900"
  roadmesh_model_calls_total{model="detector", outcome="failed"}: "+1"
  nv_inference_request_success{model="text_reader"}: "+100"
  nv_inference_queue_duration_us{model="text_reader"}: "+200000"
  roadmesh_rpc_calls_total{method="roadmesh.v1.IngestService/PushFrame", code="OK"}: "+9000"
  roadmesh_rpc_calls_total{method="roadmesh.v1.QueryService/Search", code="OK"}: "+30"
  roadmesh_rpc_calls_total{method="roadmesh.v1.QueryService/Search", code="INVALID_ARGUMENT"}: "+10"
  roadmesh_rpc_calls_total{method="roadmesh.v1.QueryService/Search", code="INTERNAL"}: "+0"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Search", le="10.0"}: "+40"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Search", le="60.0"}: "+40"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Search", le="+Inf"}: "+40"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Export", le="10.0"}: "+0"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Export", le="60.0"}: "+9"
  roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Export", le="+Inf"}: "+9"
  roadmesh_webhook_tries_total{outcome="accepted"}: "+5"
  roadmesh_webhook_tries_total{outcome="failed"}: "+0"

cases:
  a healthy site:
    since_yesterday: true
  a restart and some damaged video:
    minutes: 1
    then_healthy: 20
    values:
      up{job="roadmesh", instance="a"}: 0
      roadmesh_service_running{name="index"}: null
      roadmesh_faults{component="kafka"}: 1
      roadmesh_stage_lag_seconds{stage="decode", workload="vision"}: 90
      roadmesh_stage_dead_letters_total{stage="decode"}: "+3"
      roadmesh_webhook_tries_total{outcome="failed"}: "+2"
      roadmesh_cameras{state="down", instance="a"}: 100
      roadmesh_camera_state{camera="gate", state="down", instance="a"}: 1
  a spool fills:
    values:
      roadmesh_spool_used_bytes{instance="a"}: 2000
      roadmesh_ingest_frames_total{fate="spooled", instance="a"}: "+0"
      roadmesh_ingest_frames_total{fate="gap", instance="a"}: "+6000"
    fires:
      RoadmeshSpoolFilling: [{instance: a}, The spool of a is 100% full.]
      RoadmeshVideoLeftOut: [{instance: a}, Ingest a is leaving out 100% of its live video.]
  a disk fills:
    values: {'roadmesh_faults{component="disk", instance="a"}': 1}
    fires:
      RoadmeshDiskFull: [{instance: a, component: disk}, "The disk of a is full, so it takes no video."]
  a disk loses space steadily:
    values: {'roadmesh_disk_free_bytes{instance="a"}': "-5"}
    fires:
      RoadmeshDiskFilling: [{instance: a}, At this rate the disk of a is full within a day.]
  two controls see one camera turned:
    values:
      roadmesh_camera_view_changed{camera="gate", instance="a"}: 1
      roadmesh_camera_view_changed{camera="gate", instance="b"}: 1
    fires:
      RoadmeshViewChanged: [{}, "Cameras that have been turned or covered: 1."]
  a camera sends garbage:
    values: {'roadmesh_stage_dead_letters_total{stage="decode"}': "+1"}
    fires:
      RoadmeshDeadLetters: [{stage: decode}, The decode stage keeps giving up on records.]
  two controls see one camera down:
    values:
      roadmesh_cameras{state="down", instance="a"}: 1
      roadmesh_cameras{state="down", instance="b"}: 1
      roadmesh_camera_state{camera="gate", state="down", instance="a"}: 1
      roadmesh_camera_state{camera="gate", state="down", instance="b"}: 1
    fires:
      RoadmeshCameraDown: [{camera: gate}, The camera gate gives no video.]
  a switch takes 21 cameras down:
    values:
      roadmesh_cameras{state="down", instance="a"}: 21
      roadmesh_camera_state{camera="gate", state="down", instance="a"}: 1
    fires:
      RoadmeshManyCamerasDown: [{}, "Cameras that give no video: 21."]
  most of a small site is down:
    values:
      roadmesh_cameras{state="down", instance="a"}: 3
      roadmesh_cameras{state="live", instance="a"}: 1
    fires:
      RoadmeshManyCamerasDown: [{}, "Cameras that give no video: 3."]
  plates are no longer read:
    since_yesterday: true
    minutes: 120
    values:
      roadmesh_sightings_total{outcome="read"}: "+10"
      roadmesh_sightings_total{outcome="unread"}: "+90"
    fires:
      RoadmeshReadRateFell: [{}, "10% of plates are read, under half of yesterday's rate."]
  too few vehicles pass to judge the read rate:
    since_yesterday: true
    minutes: 120
    values:
      roadmesh_sightings_total{outcome="read"}: "+0"
      roadmesh_sightings_total{outcome="unread"}: "+1"
  a stage falls behind:
    values:
      roadmesh_stage_lag_seconds{stage="decode", workload="vision"}: 150
      roadmesh_capture_to_searchable_seconds_bucket{le="60.0"}: "+0"
    fires:
      RoadmeshStageBehind: [{stage: decode, workload: vision}, The decode stage of vision is 2m 30s behind.]
      RoadmeshSightingsLate: [{}, Live video takes over a minute to become searchable.]
  a stage is hours behind:
    values: {'roadmesh_stage_lag_seconds{stage="decode", workload="vision"}': 14400}
    fires:
      RoadmeshStageBehind: [{stage: decode, workload: vision}, The decode stage of vision is 4h 0m 0s behind.]
      RoadmeshStageHoursBehind:
        [{stage: decode, workload: vision}, "The decode stage is 4h 0m 0s behind, and Kafka may delete its input."]
  Triton is overloaded:
    values: {'nv_inference_queue_duration_us{model="text_reader"}': "+200000000"}
    fires:
      RoadmeshTritonQueueing: [{model: text_reader}, Requests for text_reader wait 2s in Triton's queue.]
  a service has no replica:
    values: {'roadmesh_service_running{name="index"}': null}
    fires:
      RoadmeshServiceMissing: [{name: index}, No process runs index.]
  Triton is down:
    values: {'up{job="roadmesh-triton", instance="t"}': 0}
    fires:
      RoadmeshProcessDown: [{job: roadmesh-triton, instance: t}, roadmesh-triton at t does not answer Prometheus.]
  a process keeps crashing:
    minutes: 3
    values: {'process_start_time_seconds{job="roadmesh", instance="a"}': "+60"}
    fires:
      RoadmeshProcessRestarting: [{job: roadmesh, instance: a}, a has started 3 times in half an hour.]
  Kafka is down:
    values: {'roadmesh_faults{component="kafka"}': 2}
    fires:
      RoadmeshComponentUnreachable: [{component: kafka}, roadmesh cannot use its kafka.]
  a stream keeps failing:
    values: {'roadmesh_faults{component="stages", workload="vision"}': 1}
    fires:
      RoadmeshFault: [{component: stages, workload: vision}, vision keeps retrying something (stages).]
  a GPU runs out of memory:
    values: {'roadmesh_model_calls_total{model="detector", outcome="failed"}': "+300"}
    fires:
      RoadmeshModelFailing: [{model: detector}, 25% of the calls of the detector fail.]
  searches fail beside many pushes:
    values: {'roadmesh_rpc_calls_total{method="roadmesh.v1.QueryService/Search", code="INTERNAL"}': "+10"}
    fires:
      RoadmeshCallsFailing:
        [{method: roadmesh.v1.QueryService/Search}, 20% of the calls of roadmesh.v1.QueryService/Search fail.]
  searches are slow:
    values: {'roadmesh_rpc_seconds_bucket{method="roadmesh.v1.QueryService/Search", le="10.0"}': "+30"}
    fires:
      RoadmeshSearchesSlow: [{}, Over one search in twenty takes more than 10 s.]
  a webhook is tried every five minutes:
    values: {'roadmesh_webhook_tries_total{outcome="failed"}': "+0.2"}
    fires:
      RoadmeshWebhookFailing: [{}, "A webhook keeps failing, and its alerts wait."]
