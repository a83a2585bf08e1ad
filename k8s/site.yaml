# What is particular to a site. Copy this, and give it to helm after a profile.
image:
  repository: registry.example.org/roadmesh
admin:
  secret: roadmesh-admin

ingress:
  enabled: true
  controller: traefik
  tlsSecret: roadmesh-tls
  console: {host: roadmesh.example.org}
  api: {host: api.roadmesh.example.org}

networkPolicy:
  cameras: [10.20.0.0/16]
  clients:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: traefik}
