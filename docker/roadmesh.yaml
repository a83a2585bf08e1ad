# The configuration of the services in compose.yaml.
kafka:
  servers: kafka:9092
cassandra:
  servers: cassandra:9042
triton:
  address: triton:8001
serve:
  listen: 0.0.0.0:50051
  api_keys:
    operator: {env: ROADMESH_API_KEY}
console:
  listen: 0.0.0.0:8080
