# Generated from the chart's gpu profile and k8s/site.yaml, by `python -m stack.manifests`.
---
# Shuts every pod of the release in, apart from DNS. The other policies each open what one workload needs.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: roadmesh
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "roadmesh-front"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "front"
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: traefik
      ports: [{port: 50051}, {port: 8080}]
  egress:
    - to:
        - podSelector:
            matchLabels:
              cassandra.datastax.com/cluster: roadmesh-cassandra
      ports:
        - port: 9042
    - to:
        - podSelector:
            matchLabels:
              strimzi.io/cluster: roadmesh-kafka
      ports:
        - port: 9093
    - to:
        - ipBlock:
            cidr: 10.20.0.0/16
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "roadmesh-vision"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "vision"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "vision"
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: traefik
      ports: [{port: 50051}]
  egress:
    - to:
        - podSelector:
            matchLabels:
              cassandra.datastax.com/cluster: roadmesh-cassandra
      ports:
        - port: 9042
    - to:
        - podSelector:
            matchLabels:
              strimzi.io/cluster: roadmesh-kafka
      ports:
        - port: 9093
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "roadmesh-migrate"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "migrate"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "migrate"
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              cassandra.datastax.com/cluster: roadmesh-cassandra
      ports:
        - port: 9042
    - to:
        - podSelector:
            matchLabels:
              strimzi.io/cluster: roadmesh-kafka
      ports:
        - port: 9093
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "roadmesh-front"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "front"
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "roadmesh-vision"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "vision"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "vision"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: roadmesh
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: roadmesh-config
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
data:
  jobs.yaml: |
    cassandra:
      password:
        env: CASSANDRA_PASSWORD
      replication: 3
      servers:
      - roadmesh-cassandra-dc1-service:9042
      username:
        env: CASSANDRA_USERNAME
    data: /data
    kafka:
      password:
        env: KAFKA_PASSWORD
      replication: 3
      servers:
      - roadmesh-kafka-kafka-bootstrap:9093
      tls:
        ca: /etc/tls/kafka/ca.crt
      username: roadmesh-kafka-user
    logs:
      format: json
  models.yaml: |
    data: /data
    device: cpu
    logs:
      format: json
  front.yaml: |
    cassandra:
      password:
        env: CASSANDRA_PASSWORD
      replication: 3
      servers:
      - roadmesh-cassandra-dc1-service:9042
      username:
        env: CASSANDRA_USERNAME
    console:
      listen: 0.0.0.0:8080
      url: https://roadmesh.example.org
    data: /data
    decoder: pyav
    device: cpu
    kafka:
      password:
        env: KAFKA_PASSWORD
      replication: 3
      servers:
      - roadmesh-kafka-kafka-bootstrap:9093
      tls:
        ca: /etc/tls/kafka/ca.crt
      username: roadmesh-kafka-user
    logs:
      format: json
    serve:
      allow_remote_metrics: true
      api_keys:
        admin:
          env: ROADMESH_ADMIN_KEY
      listen: 0.0.0.0:50051
      metrics: 0.0.0.0:9464
      probes: 0.0.0.0:50052
  vision.yaml: |
    cassandra:
      password:
        env: CASSANDRA_PASSWORD
      replication: 3
      servers:
      - roadmesh-cassandra-dc1-service:9042
      username:
        env: CASSANDRA_USERNAME
    data: /data
    device: cuda
    kafka:
      password:
        env: KAFKA_PASSWORD
      replication: 3
      servers:
      - roadmesh-kafka-kafka-bootstrap:9093
      tls:
        ca: /etc/tls/kafka/ca.crt
      username: roadmesh-kafka-user
    logs:
      format: json
    serve:
      allow_remote_metrics: true
      api_keys:
        admin:
          env: ROADMESH_ADMIN_KEY
      listen: 0.0.0.0:50051
      metrics: 0.0.0.0:9464
      probes: 0.0.0.0:50052
---
apiVersion: v1
kind: Service
metadata:
  name: "roadmesh-api"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  type: ClusterIP
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/component: "front"
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: v1
kind: Service
metadata:
  name: "roadmesh-console"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
  annotations:
    traefik.ingress.kubernetes.io/service.sticky.cookie: "true"
    traefik.ingress.kubernetes.io/service.sticky.cookie.secure: "true"
    traefik.ingress.kubernetes.io/service.sticky.cookie.httponly: "true"
spec:
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/component: "front"
  ports:
    - {name: console, port: 8080, targetPort: console}
---
apiVersion: v1
kind: Service
metadata:
  name: "roadmesh-front"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/component: "front"
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata:
  name: "roadmesh-vision"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "vision"
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/component: "vision"
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "roadmesh-vision"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "vision"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "vision"
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: roadmesh
        app.kubernetes.io/instance: "roadmesh"
        app.kubernetes.io/component: "vision"
      annotations:
        checksum/config: "088834319d0fa9f569e959f6298f3c7448156eca098f130f98dda4ad534817c7"
    spec:
      serviceAccountName: "roadmesh"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      runtimeClassName: "nvidia"
      tolerations:
        - effect: NoSchedule
          key: nvidia.com/gpu
          operator: Exists
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: roadmesh
              app.kubernetes.io/instance: "roadmesh"
              app.kubernetes.io/component: "vision"
      terminationGracePeriodSeconds: 35
      containers:
        - name: roadmesh
          image: "registry.example.org/roadmesh:0.1.0-gpu"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 16Gi
              nvidia.com/gpu: 1
            requests:
              cpu: "4"
              memory: 8Gi
          env:
            - {name: HOME, value: /tmp}
            - name: CASSANDRA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: password}
            - name: CASSANDRA_USERNAME
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: username}
            - name: KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-kafka-user", key: password}
            - name: ROADMESH_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: "roadmesh-admin", key: api-key}
          volumeMounts:
            - {name: config, mountPath: /etc/roadmesh, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls-kafka, mountPath: /etc/tls/kafka, readOnly: true}
          args: [serve, "decode,detect,track,recognize", --config, /etc/roadmesh/vision.yaml]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052, service: readiness}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
      volumes:
        - name: config
          configMap: {name: "roadmesh-config"}
        - {name: tmp, emptyDir: {}}
        - {name: data, emptyDir: {}}
        - name: tls-kafka
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            secretName: roadmesh-kafka-cluster-ca-cert
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "roadmesh-front"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: roadmesh
      app.kubernetes.io/instance: "roadmesh"
      app.kubernetes.io/component: "front"
  serviceName: roadmesh-front
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: roadmesh
        app.kubernetes.io/instance: "roadmesh"
        app.kubernetes.io/component: "front"
      annotations:
        checksum/config: "47d4fa0e5b85296db628e0b0667fc9ed3aa15e45f1c4263fce3016f34a13a659"
    spec:
      serviceAccountName: "roadmesh"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: roadmesh
              app.kubernetes.io/instance: "roadmesh"
              app.kubernetes.io/component: "front"
      terminationGracePeriodSeconds: 35
      containers:
        - name: roadmesh
          image: "registry.example.org/roadmesh:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: "1"
              memory: 2Gi
          env:
            - {name: HOME, value: /tmp}
            - name: CASSANDRA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: password}
            - name: CASSANDRA_USERNAME
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: username}
            - name: KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-kafka-user", key: password}
            - name: ROADMESH_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: "roadmesh-admin", key: api-key}
          volumeMounts:
            - {name: config, mountPath: /etc/roadmesh, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls-kafka, mountPath: /etc/tls/kafka, readOnly: true}
          args: [serve, "ingest,index,watch,worker,reid,query,control,console", --config, /etc/roadmesh/front.yaml]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
            - {name: console, containerPort: 8080}
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052, service: readiness}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
      volumes:
        - name: config
          configMap: {name: "roadmesh-config"}
        - {name: tmp, emptyDir: {}}
        - name: tls-kafka
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            secretName: roadmesh-kafka-cluster-ca-cert
---
apiVersion: batch/v1
kind: Job
metadata:
  name: "roadmesh-migrate-555d7799"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "migrate"
spec:
  backoffLimit: 6
  template:
    metadata:
      labels:
        app.kubernetes.io/name: roadmesh
        app.kubernetes.io/instance: "roadmesh"
        app.kubernetes.io/component: "migrate"
      annotations:
        checksum/config: "d547c3582ab0b80a575d67bfab2286c62d2a253bf745067d63ed0c77d56ed550"
    spec:
      serviceAccountName: "roadmesh"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      restartPolicy: Never
      containers:
        - name: roadmesh
          image: "registry.example.org/roadmesh:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 1Gi
          env:
            - {name: HOME, value: /tmp}
            - name: CASSANDRA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: password}
            - name: CASSANDRA_USERNAME
              valueFrom:
                secretKeyRef: {name: "roadmesh-cassandra-superuser", key: username}
            - name: KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: {name: "roadmesh-kafka-user", key: password}
          volumeMounts:
            - {name: config, mountPath: /etc/roadmesh, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls-kafka, mountPath: /etc/tls/kafka, readOnly: true}
          args: ["migrate","--config","/etc/roadmesh/jobs.yaml"]
      volumes:
        - name: config
          configMap: {name: "roadmesh-config"}
        - {name: tmp, emptyDir: {}}
        - {name: data, emptyDir: {}}
        - name: tls-kafka
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            secretName: roadmesh-kafka-cluster-ca-cert
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: "roadmesh-console"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
  annotations:
    traefik.ingress.kubernetes.io/router.observability.accesslogs: "false"
    traefik.ingress.kubernetes.io/router.tls: "true"
spec:
  tls:
    - hosts: ["roadmesh.example.org"]
      secretName: "roadmesh-tls"
  rules:
    - host: "roadmesh.example.org"
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: roadmesh-console, port: {name: console}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: "roadmesh-api"
  labels:
    app.kubernetes.io/name: roadmesh
    app.kubernetes.io/instance: "roadmesh"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "front"
  annotations:
    traefik.ingress.kubernetes.io/router.tls: "true"
spec:
  tls:
    - hosts: ["api.roadmesh.example.org"]
      secretName: "roadmesh-tls"
  rules:
    - host: "api.roadmesh.example.org"
      http:
        paths:
          - path: /roadmesh.v1.DetectService/
            pathType: Prefix
            backend:
              service: {name: roadmesh-vision, port: {name: grpc}}
          - path: /roadmesh.v1.RecognizeService/
            pathType: Prefix
            backend:
              service: {name: roadmesh-vision, port: {name: grpc}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: roadmesh-api, port: {name: grpc}}
