"""One process of the mesh, from its start to its drain."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.services import servicers, start_work
from roadmesh.mesh.stages import load_models
from roadmesh.rpc.probes import Probes
from roadmesh.rpc.scraping import serving_metrics
from roadmesh.rpc.server import Server


@dataclass
class Addresses:
    """With the ports that were chosen for port 0. The console alone has no gRPC server."""

    address: str | None = None
    metrics: str | None = None
    probes: str | None = None
    console: str | None = None


@contextmanager
def serving(config: Config, names: Sequence[str]) -> Iterator[Addresses]:
    """Work that is not committed when it ends is done again by the next owner."""
    found, probes, private = Addresses(), Probes(), None
    reached: list[Callable[[], bool]] = []
    with ExitStack() as stack:
        # First and last, so that neither loading the models nor draining looks like a hang.
        if config.serve.probes:
            found.probes = stack.enter_context(probes.listening(config.serve.probes))
        found.metrics = stack.enter_context(serving_metrics(config.serve))
        if "console" in names:
            from roadmesh.console.server import listening, serving_console
            from roadmesh.console.services import Services

            if not (config.server or {"query", "control"} <= set(names)):
                raise InputError("the console needs query and control: name them too, or give --server")
            listener = stack.enter_context(listening(config.console))
            if config.serve.tls and not config.server:
                # The certificate need not name this machine, and the console has none to show.
                private = f"unix:{stack.enter_context(TemporaryDirectory(prefix='roadmesh-'))}/grpc"
        if list(names) != ["console"]:
            parts = stack.enter_context(Parts(config))
            found.address = _start(parts, names, private)
            reached.append(parts.has_reached_all)
        if "console" in names:
            if remote := config.server:
                services = Services(remote.address, remote.tls, remote.timeout_s)
            else:
                services = Services(private or _from_here(str(found.address)))
            stack.enter_context(closing(services))
            reached.append(services.has_answered)
            found.console = stack.enter_context(serving_console(config, listener, services))
        # A later outage hits every replica alike, and they still spool video and tell users the cause.
        with probes.ready_when(lambda: all(has_reached() for has_reached in reached)):
            yield found


def _start(parts: Parts, names: Sequence[str], private: str | None) -> str:
    """Gives the gRPC server's address."""
    server = Server(parts.config.serve, parts.health, names, list(servicers(parts, names)), parts.site)
    if private:
        server.listen_privately(private)
    load_models(parts, names)
    parts.intake.enter_context(server)
    start_work(parts, names)
    return server.address


def _from_here(address: str) -> str:
    host, _, port = address.rpartition(":")
    return f"127.0.0.1:{port}" if host in ("0.0.0.0", "[::]") else address
