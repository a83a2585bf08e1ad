"""What every gRPC service and client shares. `rpc.server` has the server."""

from roadmesh.rpc.channels import channel, headers, translated
from roadmesh.rpc.limits import MAX_MESSAGE_BYTES
from roadmesh.rpc.uploads import upload

__all__ = ["MAX_MESSAGE_BYTES", "channel", "headers", "translated", "upload"]
