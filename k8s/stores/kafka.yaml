apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: roadmesh-kafka
spec:
  kafka:
    listeners:
      - name: tls
        port: 9093
        type: internal
        tls: true
        authentication: {type: scram-sha-512}
        networkPolicyPeers:
          - podSelector:
              matchLabels: {app.kubernetes.io/name: roadmesh}
    authorization: {type: simple}
    config:
      # Or a deleted group's topics can come back with the wrong number of partitions.
      auto.create.topics.enable: false
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
      transaction.state.log.replication.factor: 3
      transaction.state.log.min.isr: 2
  # roadmesh makes its own topics, so there is no topic operator.
  entityOperator:
    userOperator: {}
    template:
      pod:
        securityContext:
          runAsNonRoot: true
          fsGroup: 1001
          seccompProfile: {type: RuntimeDefault}
      userOperatorContainer:
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: roadmesh-kafka}
spec:
  replicas: 3
  roles: [controller, broker]
  # A day of video from ten cameras of 4 Mbit/s is 432 GB.
  storage:
    type: jbod
    volumes:
      - {id: 0, type: persistent-claim, size: 500Gi, kraftMetadata: shared, deleteClaim: false}
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  jvmOptions: {-Xms: 2g, -Xmx: 2g}
  template:
    pod:
      securityContext:
        runAsNonRoot: true
        fsGroup: 1001
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {strimzi.io/name: roadmesh-kafka-kafka}
    kafkaContainer:
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
---
# Strimzi makes a random password, in a Secret of the same name.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: roadmesh-kafka-user
  labels: {strimzi.io/cluster: roadmesh-kafka}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: roadmesh., patternType: prefix}
        operations: [All]
      - resource: {type: group, name: roadmesh., patternType: prefix}
        operations: [All]
      - resource: {type: transactionalId, name: roadmesh., patternType: prefix}
        operations: [All]
