# Fused stages on one GPU, with the detector in the process. For more GPUs, give the worker more `replicas`.
workers:
  vision:
    services: [decode, detect, track, recognize]
    gpu: true
    resources:
      requests: {cpu: "4", memory: 8Gi}
      limits: {memory: 16Gi}
