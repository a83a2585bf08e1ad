"""The `serve` section, for this process's own gRPC server, and `server`, for a remote mesh."""

from roadmesh.config.section import Address, Secret, Section, Tls


class Serve(Section):
    listen: Address = "127.0.0.1:50051"
    metrics: Address | None = None


class Server(Section):
    address: Address
    api_key: Secret | None = None
    tls: Tls | None = None
