"""The gRPC server of one process."""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

import grpc
from grpc_health.v1 import health as standard_health
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection

from roadmesh.access.latest import MAX_AGE_S
from roadmesh.config.rpc import Serve
from roadmesh.rpc import tls
from roadmesh.rpc.access import Callers
from roadmesh.rpc.calls import Calls, start_counting
from roadmesh.rpc.limits import MAX_CALLS, OPTIONS
from roadmesh.rpc.sockets import ALONE_ON_PORT, bind
from roadmesh.rpc.status import HealthService, StatusService
from roadmesh.runtime.health import Health
from roadmesh.store import Store

_THREADS = MAX_CALLS + 100  # Made as needed. The spare ones answer health checks, and refuse calls.
_REFRESH_S = 0.25
_FLUSH_S = 2
_OPTIONS = (*OPTIONS, ALONE_ON_PORT, ("grpc.http2.min_ping_interval_without_data_ms", 5000))


class Server:
    """Listens inside a `with` block, and drains on leaving it.

    `names` are the roadmesh services in this process. Each servicer derives from a generated class of
    roadmesh.v1, and may raise InputError or UnavailableError, or abort with any other status.
    `store` holds the site's users.
    """

    address: str
    """With the port that was chosen for port 0."""

    def __init__(
        self,
        config: Serve,
        health: Health,
        names: Sequence[str],
        servicers: Sequence[object],
        store: Store | None = None,
    ) -> None:
        self._config = config
        self._callers = callers = Callers(config, store)
        self._credentials = tls.for_server(config.tls) if config.tls else None
        self._calls = Calls(callers)
        self._pool = ThreadPoolExecutor(_THREADS, "rpc")
        self._server = grpc.server(self._pool, None, [self._calls], _OPTIONS, _THREADS)
        services = [_add(servicer, self._server) for servicer in (*servicers, StatusService(health, names))]
        start_counting(services)
        self._health = HealthService(health, [*names, *services], callers)
        add_HealthServicer_to_server(self._health, self._server)
        services += [standard_health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(services, self._server)

    def listen_privately(self, target: str) -> None:
        """With no TLS, for the console of this process. Keys are needed there as anywhere."""
        self._server.add_insecure_port(target)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.address = bind(self._server, *self._callers.socket, "listen", self._credentials)
            self._server.start()
            stack.callback(self._drain)
            stack.callback(_repeat(self._health.refresh, _REFRESH_S))
            stack.callback(_repeat(self._callers.refresh, MAX_AGE_S))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _drain(self) -> None:
        """The port stays open while calls finish, so that a liveness probe does not cut the drain short."""
        self._health.drain()
        self._calls.drain(self._config.drain_s)
        self._server.stop(_FLUSH_S).wait()
        self._calls.drain(_FLUSH_S)  # Cancelled calls let go of the store before it is closed.
        self._pool.shutdown(wait=False)


def _add(servicer: object, server: grpc.Server) -> str:
    """Returns the service's full name."""
    base = next(cls for cls in type(servicer).__mro__ if cls.__module__.endswith("_pb2_grpc"))
    getattr(sys.modules[base.__module__], f"add_{base.__name__}_to_server")(servicer, server)
    return f"roadmesh.v1.{base.__name__.removesuffix('Servicer')}"


def _repeat(action: Callable[[], None], every_s: float) -> Callable[[], None]:
    """Returns what stops it."""
    stop = threading.Event()

    def run() -> None:
        while not stop.is_set():
            action()
            stop.wait(every_s)

    threading.Thread(target=run, name="server", daemon=True).start()
    return stop.set
