# docker compose -f compose.yaml -f docker/gpu.yaml up --detach
x-gpu: &gpu
  resources:
    reservations:
      devices:
        - { driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video] }

services:
  vision:
    build: { target: gpu }
    deploy: *gpu
  triton:
    deploy: *gpu
