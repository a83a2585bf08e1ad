# What the split profile needs beside site.yaml.
triton:
  image: registry.example.org/tritonserver:25.10-py3

storage:
  url: s3://roadmesh/site
  endpoint: https://s3.example.org
  secret: roadmesh-storage

autoscaling:
  prometheusUrl: http://prometheus-operated.monitoring:9090

networkPolicy:
  storage: [10.30.0.0/24]
  prometheus:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
