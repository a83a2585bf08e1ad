title: GPU and Triton
about: Whether the GPUs or Triton's queues hold the stages up.
rows:
  Models, as the stages see them on any back end:
    - - title: Pictures for each model
        unit: ops
        about: Frames for the detector, vehicles for the text finder, and lines of text for the reader.
        queries: {"{{model}}": "sum by (model) (rate(roadmesh_model_images_total[]))"}
      - title: Time of a call, 95th percentile
        unit: s
        about: With the wait for the device or for Triton.
        queries: {"{{model}}": "histogram_quantile(0.95, sum by (model, le) (rate(roadmesh_model_seconds_bucket[])))"}
      - title: Failed calls
        unit: ops
        about: The stage's log has the reason.
        queries: {"{{model}}": 'sum by (model) (rate(roadmesh_model_calls_total{outcome="failed"}[]))'}
  Triton:
    - - title: Replicas up
        kind: stat
        about: Tritons that answer Prometheus.
        queries: {up: 'sum(up{job="roadmesh-triton"})'}
      - title: Time spent queueing
        kind: stat
        unit: percentunit
        limits: [0.3, 0.5]
        about: The share of requests' time that passes before a model starts on them. Over half, add Triton replicas, and not more stages.
        queries:
          queueing: sum(rate(nv_inference_queue_duration_us[])) / sum(rate(nv_inference_request_duration_us[]))
      - title: Requests waiting
        kind: stat
        about: Requests that no model instance has started on.
        queries: {waiting: sum(nv_inference_pending_request_count)}
    - - title: Pictures a second
        about: Each picture of a batch counts.
        queries: {"{{model}}": "sum by (model) (rate(nv_inference_count[]))"}
      - title: Batch size
        about: Pictures in each run of a model. A GPU is used poorly near 1.
        queries:
          "{{model}}": sum by (model) (rate(nv_inference_count[])) / sum by (model) (rate(nv_inference_exec_count[]))
      - title: Failed requests
        unit: reqps
        about: By Triton's reason. CANCELED follows a caller's deadline, and BACKEND is often a GPU out of memory.
        queries: {"{{reason}}": "sum by (reason) (rate(nv_inference_request_failure[]))"}
    - - title: Wait for each request
        unit: µs
        about: The mean time in the model's queue.
        queries:
          "{{model}}": >
            sum by (model) (rate(nv_inference_queue_duration_us[]))
            / sum by (model) (rate(nv_inference_request_success[]))
      - title: Compute for each request
        unit: µs
        about: The mean time in the model.
        queries:
          "{{model}}": >
            sum by (model) (rate(nv_inference_compute_infer_duration_us[]))
            / sum by (model) (rate(nv_inference_request_success[]))
      - title: Pictures a second, by replica
        about: A replica near zero beside busy ones is not being called. Triton's Service must be headless.
        queries: {"{{instance}}": "sum by (instance) (rate(nv_inference_count[]))"}
  # Older exporters spell the node's label with a capital.
  GPUs, from NVIDIA's DCGM exporter:
    - - title: Compute in use
        needs_gpu: true
        unit: percent
        about: The share of time in which a kernel ran. If a stage is behind while this is low, add replicas of the stage before adding GPUs.
        queries:
          "{{hostname}} {{gpu}}": max by (hostname, gpu) (label_replace(DCGM_FI_DEV_GPU_UTIL, "hostname", "$1", "Hostname", "(.+)"))
      - title: Video decoder in use
        needs_gpu: true
        unit: percent
        about: "It works only with `decoder: dali`, and can be full while compute is not."
        queries:
          "{{hostname}} {{gpu}}": max by (hostname, gpu) (label_replace(DCGM_FI_DEV_DEC_UTIL, "hostname", "$1", "Hostname", "(.+)"))
      - title: Memory in use
        needs_gpu: true
        unit: percentunit
        about: Of each GPU's own memory.
        queries:
          "{{hostname}} {{gpu}}": >
            max by (hostname, gpu) (label_replace(
            DCGM_FI_DEV_FB_USED / (DCGM_FI_DEV_FB_USED + DCGM_FI_DEV_FB_FREE), "hostname", "$1", "Hostname", "(.+)"))
    - - title: Temperature
        needs_gpu: true
        unit: celsius
        about: A hot GPU lowers its clock.
        queries:
          "{{hostname}} {{gpu}}": max by (hostname, gpu) (label_replace(DCGM_FI_DEV_GPU_TEMP, "hostname", "$1", "Hostname", "(.+)"))
      - title: Power
        needs_gpu: true
        unit: watt
        about: What each GPU draws.
        queries:
          "{{hostname}} {{gpu}}": max by (hostname, gpu) (label_replace(DCGM_FI_DEV_POWER_USAGE, "hostname", "$1", "Hostname", "(.+)"))
