apiVersion: v2
name: roadmesh
description: Turns video from street cameras, dashcams and drones into a searchable record of vehicles
version: 0.1.0
appVersion: 0.1.0
# For the sleep before a pod stops.
kubeVersion: ">=1.30.0-0"
