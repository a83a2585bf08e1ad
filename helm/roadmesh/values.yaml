# Install with one of profiles/, and a file like k8s/site.yaml. docs/kubernetes.md describes the steps.
# No value is a password or a key: each `secret` is the name of a Secret in the release's namespace.

image:
  # Required. Where you pushed the Dockerfile's `cpu` target as TAG, and its `gpu` target as TAG-gpu.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

admin:
  # Required. Its `api-key` is the first admin's key, for the console and for commands.
  secret: ""

cameras:
  # Its `cameras.csv` is imported once, at the install.
  secret: ""

# roadmesh's own settings (docs/configuration.md), apart from those that the values here decide.
config:
  logs: {format: json}
  kafka: {replication: 3}
  cassandra: {replication: 3}

# The defaults of these two are for k8s/stores, in the same namespace.
kafka:
  servers: [roadmesh-kafka-kafka-bootstrap:9093]
  tls: true
  # Has `ca.crt`. With none, the system's authorities are trusted.
  caSecret: roadmesh-kafka-cluster-ca-cert
  username: roadmesh-kafka-user
  # Has `password`. With none, there is no SASL.
  secret: roadmesh-kafka-user
cassandra:
  servers: [roadmesh-cassandra-dc1-service:9042]
  tls: false
  caSecret: ""
  # Has `username` and `password`.
  secret: roadmesh-cassandra-superuser

# Shared storage (docs/storage.md): a bucket or a claim, for crops, kept video and prepared models.
storage:
  # s3://BUCKET/PREFIX
  url: ""
  # For a server other than Amazon's, as https://HOST:PORT.
  endpoint: ""
  region: ""
  # Has `access-key` and `secret-key`. A bucket needs it.
  secret: ""
  caSecret: ""
  # A PersistentVolumeClaim of yours. On more than one node it must be ReadWriteMany.
  claim: ""

models:
  # A detector other than the default is fetched from Hugging Face into shared storage, unless your images have it.
  inImage: false

# The one address of the mesh. It runs all but decode to recognize, and `worker` unless one of `workers` has that.
front:
  replicas: 1
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# By name. Each has `services`, and may have `gpu`, `autoscaling` and the keys of `front`. The profiles fill this in.
workers: {}

# Each replica that runs ingest has a volume of its own. Neither value can change after the install.
spool:
  sizeGi: 10
  storageClass: ""

triton:
  enabled: false
  # The full name of NVIDIA's tritonserver image, 25.10-py3 or later.
  image: ""
  gpu: true
  tensorrt: false
  replicas: 1
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 16Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # HOST:PORT of a Triton of your own, in place of `enabled`.
  address: ""

# For every pod that has `gpu: true`.
gpu:
  resource: nvidia.com/gpu
  # Empty where NVIDIA's runtime is the default one, as on most managed clusters.
  runtimeClass: nvidia
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

jobs:
  nodeSelector: {}
  tolerations: []

# The Service of the gRPC API.
api:
  type: ClusterIP
  annotations: {}
  # A kubernetes.io/tls Secret that the services present themselves. Any type but ClusterIP needs it.
  tlsSecret: ""

ingress:
  enabled: false
  # traefik or nginx sets the annotations for gRPC, uploads and sticky sessions. With `other`, give your own.
  controller: traefik
  className: ""
  # A kubernetes.io/tls Secret for both hosts.
  tlsSecret: ""
  console: {host: "", annotations: {}}
  api: {host: "", annotations: {}}

# Only what is listed may pass. Each list holds CIDRs and NetworkPolicy peers, and `[]` is nobody.
networkPolicy:
  enabled: true
  # Required. What ingest may connect to: cameras, RTSP servers and GPS feeds.
  cameras:
  # Who may reach the API and the console. Required with an ingress or a load balancer.
  clients:
  # Required with serviceMonitors.
  prometheus:
  # Required for other servers than those of k8s/stores.
  kafka:
  cassandra:
  # Required with storage.url, with triton.address, and to fetch a detector.
  storage:
  triton:
  huggingFace:
  # What watch may connect to.
  webhooks: []

autoscaling:
  # The Prometheus that KEDA asks for the lag. Required if a worker has `autoscaling`.
  prometheusUrl: ""
  # A KEDA TriggerAuthentication, if that Prometheus needs one, and its `authModes`.
  authentication: {name: "", modes: bearer}

monitoring:
  serviceMonitors: {enabled: false, interval: 15s, labels: {}}
  rules: {enabled: false, labels: {}, disabled: [], runbookUrl: ""}
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}
