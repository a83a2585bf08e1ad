# Asks for a GPU as roadmesh's pods do, and prints what it got. Put in your own image.
apiVersion: batch/v1
kind: Job
metadata:
  name: gpu-check
  namespace: roadmesh
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      runtimeClassName: nvidia
      automountServiceAccountToken: false
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: check
          image: registry.example.org/roadmesh:0.1.0-gpu
          command: [nvidia-smi]
          resources:
            limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
