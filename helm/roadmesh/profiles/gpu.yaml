# Fused stages on one GPU, with the detector in the process. For more GPUs, raise `replicas`.
workers:
  vision:
    services: [decode, detect, track, recognize]
    gpu: true
    replicas: 1
    resources:
      requests: {cpu: "4", memory: 8Gi}
      limits: {memory: 16Gi}
