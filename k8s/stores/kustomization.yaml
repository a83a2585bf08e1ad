# Kafka and Cassandra with three copies of everything, on three nodes. Needs Strimzi and cass-operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: roadmesh
resources: [kafka.yaml, cassandra.yaml]
