title: Throughput
about: Whether the stages keep up, and which workload to scale if they do not.
rows:
  At a glance:
    - - title: Furthest behind
        kind: stat
        unit: s
        limits: [15, 60]
        about: The workload whose input has waited longest. Green needs nothing. If it is red and there are no faults, give this workload more replicas.
        queries: {"{{workload}}": "topk(1, max by (workload) (roadmesh_stage_lag_seconds))"}
      - title: Bottleneck stage
        kind: stat
        unit: percentunit
        limits: [0.6, 0.85]
        about: The stage that is busy for the largest share of its streams' time. Near 100%, it holds the others up.
        queries:
          "{{stage}} in {{workload}}": >
            topk(1, sum by (stage, workload) (rate(roadmesh_stage_busy_seconds_total[5m]))
            / clamp_min(sum by (stage, workload) (rate(roadmesh_stage_stream_seconds_total[5m])), 1))
      - title: Capture to searchable
        kind: stat
        unit: s
        limits: [15, 60]
        about: For live video, the 95th percentile of the last 5 minutes.
        queries: {p95: "histogram_quantile(0.95, sum by (le) (rate(roadmesh_capture_to_searchable_seconds_bucket[5m])))"}
      - title: Faults
        kind: stat
        limits: [1, 1]
        about: Things that are being retried, such as an unreachable broker. Mend these first, since more replicas will not help.
        queries: {faults: sum(roadmesh_faults)}
    - - title: How busy each stage is
        kind: bargauge
        unit: percentunit
        limits: [0.6, 0.85]
        about: The share of its streams' time that each stage is at work, over the last 5 minutes.
        queries:
          "{{stage}} in {{workload}}": >
            sort_desc(sum by (stage, workload) (rate(roadmesh_stage_busy_seconds_total[5m]))
            / clamp_min(sum by (stage, workload) (rate(roadmesh_stage_stream_seconds_total[5m])), 1))
      - title: Lag
        unit: s
        about: How long the oldest input has waited. Fused stages have one lag, under the first one's name. A line that keeps rising needs replicas.
        queries: {"{{stage}} in {{workload}}": "max by (stage, workload) (roadmesh_stage_lag_seconds)"}
      - title: Replicas and partitions
        about: Replicas share out the partitions, so more replicas than partitions will not help.
        queries:
          "{{workload}} replicas": sum by (workload) (up{job="roadmesh"})
          "{{stage}} partitions": sum by (stage) (roadmesh_stage_partitions)
  Stages:
    - - title: Frames analysed a second
        about: Sampled frames that each stage has worked on.
        queries: {"{{stage}}": 'sum by (stage) (rate(roadmesh_stage_frames_total{status="analysed"}[]))'}
      - title: Records a second
        about: What each stage takes in, markers included.
        queries: {"{{stage}}": 'sum by (stage) (rate(roadmesh_stage_records_total{direction="in"}[]))'}
      - title: Records waiting
        about: Input that no replica has committed yet.
        queries: {"{{stage}}": sum by (stage) (roadmesh_stage_lag_records)}
    - - title: Time of a batch, 95th percentile
        unit: s
        about: Each stage's latency.
        queries: {"{{stage}}": "histogram_quantile(0.95, sum by (stage, le) (rate(roadmesh_stage_batch_seconds_bucket[])))"}
      - title: Batch size
        about: The mean number of segments, frames or records in a batch.
        queries:
          "{{stage}}": >
            sum by (stage) (rate(roadmesh_stage_batch_size_sum[])) / sum by (stage) (rate(roadmesh_stage_batch_size_count[]))
      - title: Capture to searchable, over time
        unit: s
        about: From a live frame's capture until the store has what it gave.
        queries:
          median: histogram_quantile(0.5, sum by (le) (rate(roadmesh_capture_to_searchable_seconds_bucket[])))
          95th percentile: histogram_quantile(0.95, sum by (le) (rate(roadmesh_capture_to_searchable_seconds_bucket[])))
  Skipped and lost:
    - - title: Frames skipped a second
        about: These are savings, and lose nothing.
        queries:
          between samples: sum(rate(roadmesh_unsampled_frames_total[]))
          unchanged: sum(rate(roadmesh_stage_frames_total{stage="detect", status="unchanged"}[]))
      - title: Video indexed
        about: Seconds of video in each second, so about one for each live camera. A gap is video that no search can see.
        queries: {"{{status}}": "sum by (status) (rate(roadmesh_video_seconds_total[]))"}
      - title: Dead letters in 5 minutes
        about: Records that a stage gave up on.
        queries: {"{{stage}}": "sum by (stage) (increase(roadmesh_stage_dead_letters_total[5m]))"}
  Processes:
    - - title: Cores used by the busiest replica
        about: Compare it with the workload's CPU limit.
        queries: {"{{workload}}": 'max by (workload) (rate(process_cpu_seconds_total{job="roadmesh"}[]))'}
      - title: Memory of the largest replica
        unit: bytes
        about: Compare it with the workload's memory limit.
        queries: {"{{workload}}": 'max by (workload) (process_resident_memory_bytes{job="roadmesh"})'}
      - title: Disk left
        unit: bytes
        about: What each ingest replica's data folder can still take before intake stops.
        queries: {"{{instance}}": "clamp_min(roadmesh_disk_free_bytes - roadmesh_disk_reserve_bytes, 0)"}
      - title: Faults, by component
        about: The log has their reasons.
        queries: {"{{component}}": sum by (component) (roadmesh_faults)}
