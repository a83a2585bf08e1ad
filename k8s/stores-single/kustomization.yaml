# The same on one node, with one copy, for the cpu profile.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../stores]
patches:
  - patch: |
      apiVersion: kafka.strimzi.io/v1
      kind: Kafka
      metadata: {name: roadmesh-kafka}
      spec:
        kafka:
          config:
            default.replication.factor: 1
            min.insync.replicas: 1
            offsets.topic.replication.factor: 1
            transaction.state.log.replication.factor: 1
            transaction.state.log.min.isr: 1
  - target: {kind: KafkaNodePool}
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
      - {op: replace, path: /spec/storage/volumes/0/size, value: 200Gi}
  - patch: |
      apiVersion: cassandra.datastax.com/v1beta1
      kind: CassandraDatacenter
      metadata: {name: dc1}
      spec:
        size: 1
        resources:
          requests: {cpu: "1", memory: 4Gi}
          limits: {memory: 4Gi}
        config:
          # One node must have a write on disk before it acknowledges it.
          cassandra-yaml: {commitlog_sync: batch, commitlog_sync_period: 0ms}
          jvm-server-options:
            initial_heap_size: 2G
            max_heap_size: 2G
            additional-jvm-opts: [-Dcassandra.system_distributed_replication=dc1:1]
