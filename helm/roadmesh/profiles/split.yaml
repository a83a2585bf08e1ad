# A cluster: Triton has the GPUs, and each stage scales by itself on its lag. Needs KEDA and the Prometheus operator.
front:
  replicas: 2

triton:
  enabled: true
  replicas: 2

workers:
  ingest:
    services: [ingest]
    replicas: 2
  decode:
    services: [decode]
    autoscaling: {min: 2, max: 16, lagSeconds: 10}
    resources:
      requests: {cpu: "2", memory: 2Gi}
      limits: {memory: 4Gi}
  detect:
    services: [detect]
    autoscaling: {min: 2, max: 8, lagSeconds: 10}
  track:
    services: [track]
    autoscaling: {min: 1, max: 4, lagSeconds: 10}
  recognize:
    services: [recognize]
    autoscaling: {min: 2, max: 8, lagSeconds: 10}
  index:
    services: [index]
    autoscaling: {min: 1, max: 4, lagSeconds: 10}
  watch:
    services: [watch]
    autoscaling: {min: 1, max: 4, lagSeconds: 10}

# Prometheus raises them instead.
config:
  health: {alerts: false}

monitoring:
  serviceMonitors: {enabled: true}
  rules: {enabled: true}
  dashboards: {enabled: true}
