# For NVIDIA's gpu-operator chart. It installs the driver, the container toolkit, the device plug-in
# and the RuntimeClass `nvidia`. roadmesh's gpu image needs a driver for CUDA 13: 580 or later.
driver:
  # false where the nodes have one already.
  enabled: true
dcgmExporter:
  # For the GPU dashboard. Needs the Prometheus operator.
  serviceMonitor: {enabled: true}
