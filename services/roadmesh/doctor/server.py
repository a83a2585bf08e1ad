"""A running mesh, through its API alone, so that a key is shown only what its holder may see."""

from collections.abc import Collection, Iterator

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.doctor import clocks, network
from roadmesh.doctor.cameras import unknown
from roadmesh.doctor.checks import Check, Finding, failure, ok, skipped, warning
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.v1.monitor_pb2 import CameraHealth, ListCameraHealthRequest
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from roadmesh.v1.status_pb2 import GetStatusRequest
from roadmesh.v1.status_pb2_grpc import StatusServiceStub

_THERE = "Run `roadmesh doctor` on that machine, with the mesh's own configuration."


def check(server: Server, only: Collection[str]) -> Check:
    return Check("server", lambda: _examine(server, only), _THERE)


def _examine(server: Server, only: Collection[str]) -> Iterator[Finding | Check]:
    address = server.address
    if blocked := network.obstacle(address, "server", server.tls):
        yield failure("connection", f"{address}: {blocked.found}", blocked.mend)
        return
    with rpc.channel(server) as channel:
        ask = StatusServiceStub(channel).GetStatus
        try:
            with rpc.translated(address):
                status = ask(GetStatusRequest())
        except InputError as error:
            yield failure("key", str(error), "Ask an admin for a key: `roadmesh keys create`.")
            return
        except UnavailableError as error:
            blocked = None if server.tls else network.demands_tls(address, "server")
            yield failure("connection", *(blocked or (str(error), "See that this is its gRPC port.")))
            return
        yield ok("connection", f"roadmesh {status.version} at {address} runs {', '.join(status.services)}")
        yield from (failure(subject, reason, _THERE) for subject, reason in sorted(status.faults.items()))
        if "control" in status.services:
            yield Check("cameras", lambda: _cameras(server, only), _THERE)
        with rpc.translated(address):
            yield clocks.compared(address, lambda: ask(GetStatusRequest()).time_ms)


def _cameras(server: Server, only: Collection[str]) -> Iterator[Finding]:
    with rpc.channel(server) as channel, rpc.translated(server.address):
        pages = MonitorServiceStub(channel).ListCameraHealth(ListCameraHealthRequest())
        seen = {one.camera: one for page in pages for one in page.cameras if one.registered}
    yield from (unknown(name) for name in only if name not in seen)
    for name, camera in seen.items():
        if only and name not in only:
            continue
        found = f"it is {enum_word(CameraHealth.State, camera.state)}"
        if camera.state == CameraHealth.STATE_DOWN:
            yield failure(name, found, camera.detail)
        elif camera.state in (CameraHealth.STATE_BEHIND, CameraHealth.STATE_WAITING):
            yield warning(name, found, camera.detail)
        else:
            yield ok(name, found)
    if not (seen or only):
        yield skipped("all", "there is none that you may see")
