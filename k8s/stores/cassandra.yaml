# cass-operator makes a random password, in the Secret roadmesh-cassandra-superuser.
apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata:
  name: dc1
spec:
  clusterName: roadmesh-cassandra
  serverType: cassandra
  serverVersion: 5.0.6
  # The operator puts each on a node of its own.
  size: 3
  # The policy below lets only the operator reach that API.
  managementApiAuth:
    insecure: {}
  storageConfig:
    cassandraDataVolumeClaimSpec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 200Gi}
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 8Gi}
  config:
    cassandra-yaml:
      authenticator: PasswordAuthenticator
      authorizer: CassandraAuthorizer
      # A dropped table would otherwise leave its plates behind in a snapshot.
      auto_snapshot: false
    jvm-server-options:
      initial_heap_size: 4G
      max_heap_size: 4G
      additional-jvm-opts:
        # Three copies of the passwords too.
        - -Dcassandra.system_distributed_replication=dc1:3
  podTemplateSpec:
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      # The operator completes the containers of these names.
      initContainers:
        - name: server-config-init-base
          securityContext: &restricted
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        - {name: server-config-init, securityContext: *restricted}
      containers:
        - {name: cassandra, securityContext: *restricted}
        - {name: server-system-logger, securityContext: *restricted}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: roadmesh-cassandra
spec:
  podSelector:
    matchLabels: {cassandra.datastax.com/cluster: roadmesh-cassandra}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {cassandra.datastax.com/cluster: roadmesh-cassandra}
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: roadmesh}
      ports: [{port: 9042}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: cass-operator}
      ports: [{port: 8080}]
