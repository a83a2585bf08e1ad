# Graphs draw totals, and only tables read a series for each camera, so that 10,000 cameras cost little more than 10.
title: Cameras
about: Which cameras give no video, and how well plates are read.
filters: {camera: ".*", state: down|behind|waiting}
rows:
  The fleet:
    - - title: Live
        kind: stat
        about: Cameras whose video is being processed as it comes.
        queries: {live: 'sum(max by (namespace) (roadmesh_cameras{state="live"}))'}
      - title: Down
        kind: stat
        limits: [1, 21]
        about: Cameras that should be giving video, and are not.
        queries: {down: 'sum(max by (namespace) (roadmesh_cameras{state="down"}))'}
      - title: Behind
        kind: stat
        limits: [1, 21]
        about: Cameras whose video arrives, but waits for a stage. See the Throughput dashboard.
        queries: {behind: 'sum(max by (namespace) (roadmesh_cameras{state="behind"}))'}
      - title: Read rate
        kind: stat
        unit: percentunit
        about: The share of the last hour's vehicles whose plate was read.
        queries:
          read: >
            sum(rate(roadmesh_sightings_total{outcome="read"}[1h]))
            / sum(rate(roadmesh_sightings_total{outcome=~"read|unread"}[1h]))
      - title: Fullest spool
        kind: stat
        unit: percentunit
        limits: [0.25, 0.5]
        about: Video waits here while Kafka cannot take it. Once it is full, live video is lost.
        queries: {full: max(roadmesh_spool_used_bytes / roadmesh_spool_limit_bytes)}
    - - title: Cameras by state
        about: Many going down together have a cause in common, such as a switch or an ingest.
        queries: {"{{state}}": "sum by (state) (max by (namespace, state) (roadmesh_cameras))"}
      - title: Sightings a minute
        about: With a plate, without one, and from cameras that only count.
        queries: {"{{outcome}}": "60 * sum by (outcome) (rate(roadmesh_sightings_total[]))"}
  Single cameras, as the boxes above choose them:
    - - title: In the chosen states
        kind: table
        about: Up to 100 cameras. It is empty when none is in these states. Narrow it with the Camera box.
        queries:
          Now: topk(100, max by (camera, state) (roadmesh_camera_state{camera=~`${camera:raw}`, state=~`${state:raw}`}))
      - title: Least time up
        kind: table
        unit: percentunit
        about: The 20 RTSP cameras that gave video for the least of the last hour.
        queries:
          Up: sort(bottomk(20, avg by (camera) (avg_over_time(roadmesh_camera_up{camera=~`${camera:raw}`}[1h]))))
      - title: Worst clocks
        kind: table
        unit: s
        about: The 20 RTSP cameras whose clocks gained or lost most in 10 minutes. Ingest corrects it. If all of one ingest's drift together, that ingest is short of CPU.
        queries:
          Drift: >
            sort_desc(topk(20, max by (camera) (abs(delta(roadmesh_camera_clock_drift_seconds{camera=~`${camera:raw}`}[10m])))))
    - - title: Lowest read rates
        kind: table
        unit: percentunit
        about: The 20 cameras that read the smallest share of plates in their latest 24 hours.
        queries:
          Read: sort(bottomk(20, max by (camera) (roadmesh_camera_read_ratio{camera=~`${camera:raw}`})))
      - title: Smallest plates
        kind: table
        unit: "suffix: px"
        about: The 20 cameras whose plates are narrowest. Zoom in, or use the camera's main stream.
        queries:
          Width: sort(bottomk(20, max by (camera) (roadmesh_camera_plate_pixels{camera=~`${camera:raw}`})))
      - title: Changed views
        kind: table
        unit: bool_yes_no
        about: Cameras that have been turned or covered come first. Their masks, zones and lines may be wrong now.
        queries:
          Changed: sort_desc(topk(20, max by (camera) (roadmesh_camera_view_changed{camera=~`${camera:raw}`})))
  Ingest:
    - - title: Video coming in
        unit: bps
        about: From cameras and pushes, for each ingest replica.
        queries: {"{{instance}}": "8 * sum by (instance) (rate(roadmesh_ingest_bytes_total[]))"}
      - title: Frames a second from RTSP cameras
        about: A gap is left out because the spool or disk is full, or a moving camera has no GPS fix.
        queries: {"{{fate}}": "sum by (fate) (rate(roadmesh_ingest_frames_total[]))"}
      - title: New connections a minute
        about: A steady rate means that cameras keep dropping.
        queries: {connections: "60 * sum(rate(roadmesh_ingest_connections_total[]))"}
      - title: Spools
        unit: percentunit
        about: How full each ingest replica's is.
        queries: {"{{instance}}": roadmesh_spool_used_bytes / roadmesh_spool_limit_bytes}
