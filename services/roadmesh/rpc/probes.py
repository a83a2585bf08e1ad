"""A plain port for an orchestrator's probes, which speak no TLS and send no key."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthServicer, add_HealthServicer_to_server

from roadmesh.rpc.sockets import ALONE_ON_PORT, bind, resolved

LIVENESS, READINESS = "liveness", "readiness"
_THREADS, _MAX_CALLS = 4, 64
_OPTIONS = (ALONE_ON_PORT, ("grpc.max_receive_message_length", 1024))


class Probes(HealthServicer):
    """It tells nothing but yes or no. A restart mends no outage, so liveness asks for nothing outside."""

    def __init__(self) -> None:
        self._is_ready: Callable[[], bool] = lambda: False

    @contextmanager
    def listening(self, address: str) -> Iterator[str]:
        """Gives the address, with the port that was chosen for port 0."""
        with ThreadPoolExecutor(_THREADS, "probes") as pool:
            server = grpc.server(pool, options=_OPTIONS, maximum_concurrent_rpcs=_MAX_CALLS)
            add_HealthServicer_to_server(self, server)
            address = bind(server, *resolved(address, "serve.probes"), "probes")
            server.start()
            try:
                yield address
            finally:
                server.stop(0).wait()

    @contextmanager
    def ready_when(self, holds: Callable[[], bool]) -> Iterator[None]:
        """It is not ready outside the block."""
        before, self._is_ready = self._is_ready, holds
        try:
            yield
        finally:
            self._is_ready = before

    def Check(self, request: HealthCheckRequest, context: grpc.ServicerContext) -> HealthCheckResponse:
        if request.service not in (LIVENESS, READINESS, ""):
            context.abort(grpc.StatusCode.NOT_FOUND, f"the probes are {LIVENESS} and {READINESS}")
        passes = request.service == LIVENESS or self._is_ready()
        return HealthCheckResponse(status="SERVING" if passes else "NOT_SERVING")

    def Watch(
        self, request: HealthCheckRequest, context: grpc.ServicerContext
    ) -> Iterator[HealthCheckResponse]:
        context.abort(grpc.StatusCode.UNIMPLEMENTED, "this port answers only Check")
