# roadmesh without Helm. Patch it from a kustomization of your own, as docs/kubernetes.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: roadmesh
resources: [roadmesh.yaml]
