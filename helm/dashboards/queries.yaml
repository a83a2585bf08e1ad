title: Queries and alerts
about: How quickly searches are answered, and whether alerts reach their receivers.
rows:
  Searches:
    - - title: Searches a minute
        kind: stat
        about: Calls of the query service, over the last 5 minutes.
        queries: {searches: '60 * sum(rate(roadmesh_rpc_calls_total{method=~".*QueryService/.*"}[5m]))'}
      - title: Time of a search
        kind: stat
        unit: s
        limits: [1, 5]
        about: The 95th percentile of the last 5 minutes.
        queries:
          p95: histogram_quantile(0.95, sum by (le) (rate(roadmesh_rpc_seconds_bucket{method=~".*QueryService/.*"}[5m])))
      - title: Calls that the server failed
        kind: stat
        unit: percentunit
        limits: [0.01, 0.05]
        about: Of all services' calls in the last 5 minutes. A caller's own mistakes are left out.
        queries:
          failed: >
            sum(rate(roadmesh_rpc_calls_total{code=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED"}[5m]))
            / sum(rate(roadmesh_rpc_calls_total[5m]))
      - title: Open calls in the busiest process
        kind: stat
        limits: [500, 900]
        about: Subscriptions and pushes count. A process refuses calls beyond 1,000.
        queries: {open: max(sum by (instance) (roadmesh_rpc_open_calls))}
    - - title: Searches a second
        about: By method.
        queries:
          "{{call}}": >
            label_replace(sum by (method) (rate(roadmesh_rpc_calls_total{method=~".*QueryService/.*"}[])),
            "call", "$1", "method", ".*/(.*)")
      - title: Time of a search, 95th percentile
        unit: s
        about: If all are slow, look at the store and at the query workload's cores. If one is, look at the periods that it is asked for.
        queries:
          "{{call}}": >
            label_replace(histogram_quantile(0.95,
            sum by (method, le) (rate(roadmesh_rpc_seconds_bucket{method=~".*QueryService/.*"}[]))),
            "call", "$1", "method", ".*/(.*)")
  All services:
    - - title: Calls a second, by service
        about: Health checks are not counted.
        queries:
          "{{api}}": sum by (api) (label_replace(rate(roadmesh_rpc_calls_total[]), "api", "$1", "method", ".*[.](.*)/.*"))
      - title: Errors a second, by status
        about: A run of UNAUTHENTICATED is an old key, or somebody guessing.
        queries: {"{{code}}": 'sum by (code) (rate(roadmesh_rpc_calls_total{code!="OK"}[]))'}
  Alerts:
    - - title: Alerts a minute
        about: From standing queries, watchlists, road events and health checks.
        queries: {"{{kind}}": "60 * sum by (kind) (rate(roadmesh_alerts_total[]))"}
      - title: Lag of the watch stage
        unit: s
        about: Alerts are late by this, on top of the lag of the stages before it.
        queries: {watch: 'max(roadmesh_stage_lag_seconds{stage="watch"})'}
      - title: Webhook posts a minute
        about: A post that fails is tried again, and holds up that webhook's later alerts.
        queries: {"{{outcome}}": "60 * sum by (outcome) (rate(roadmesh_webhook_tries_total[]))"}
