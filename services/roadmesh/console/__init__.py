"""The web console: a gRPC client of the other services."""
