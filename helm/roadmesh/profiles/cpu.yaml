# One node with no GPU, and k8s/stores-single. Models run in the process, which is faster than Triton on a CPU.
workers:
  vision:
    services: [decode, detect, track, recognize]
    resources:
      requests: {cpu: "2", memory: 3Gi}
      limits: {memory: 6Gi}

config:
  kafka: {replication: 1}
  cassandra: {replication: 1}
