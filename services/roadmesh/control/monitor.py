"""MonitorService."""

from collections.abc import Iterator

from grpc import ServicerContext

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import NotFoundError
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.coverage import Standing, State, latest_frame, standings, when
from roadmesh.store.search import Search
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceServicer

_PAGE = 500
_Health = pb.CameraHealth


class MonitorService(MonitorServiceServicer):
    def __init__(self, store: Store, registry: Registry, config: Config) -> None:
        self._store = store
        self._registry = registry
        self._config = config
        self._gate = Gate(store, config)

    def ListCameraHealth(
        self, request: pb.ListCameraHealthRequest, context: ServicerContext
    ) -> Iterator[pb.ListCameraHealthResponse]:
        registered = self._gate.listed(self._registry.cameras())
        known = standings(self._store, self._gate.narrow(Search()))
        names = sorted(registered.keys() | known.keys())
        for start in range(0, len(names), _PAGE):
            page = names[start : start + _PAGE]
            yield pb.ListCameraHealthResponse(
                cameras=[_health(name, registered.get(name), known.get(name, Standing())) for name in page]
            )

    def GetLatestFrame(
        self, request: pb.GetLatestFrameRequest, context: ServicerContext
    ) -> pb.GetLatestFrameResponse:
        camera = check_id(request.camera)
        frame = latest_frame(self._store, camera, self._gate.narrow(Search()))
        if frame is None or self._config.counts_only(camera):
            raise NotFoundError(
                f"camera {camera!r} has no recent picture; imports and count-only cameras have none"
            )
        return pb.GetLatestFrameResponse(jpeg=frame.jpeg, time_ms=frame.time_ms)


def _health(name: str, camera: CameraRecord | None, standing: Standing) -> pb.CameraHealth:
    state, detail = _state(camera, standing)
    health = _Health(
        camera=name,
        name=camera.name if camera else "",
        state=state,
        analysed_ms=standing.analysed_ms,
        detail=detail,
        registered=camera is not None,
    )
    if (
        camera
        and camera.HasField("position")
        and not camera.nmea_url
        and (camera.url or not standing.position)
    ):
        health.position.lat, health.position.lon = camera.position.lat, camera.position.lon
    elif standing.position:
        health.position.lat, health.position.lon = standing.position
    return health


def _state(camera: CameraRecord | None, standing: Standing) -> tuple["pb.CameraHealth.State", str]:
    reached = "" if standing.analysed_ms is None else f" Analysed up to {when(standing.analysed_ms)}."
    if camera and camera.paused:
        return _Health.STATE_PAUSED, f"Paused.{reached} Resume it to take video again."
    if camera and standing.tail == State.PENDING:
        return _Health.STATE_LIVE, "Its video is analysed as it comes."
    if camera and standing.tail == State.UNPROCESSED:
        advice = "If this lasts, see that every stage is running, or add a replica."
        return _Health.STATE_BEHIND, f"Video is coming, and analysis is behind.{reached} {advice}"
    check = "Check its address, password and network, and that ingest is running."
    if camera and standing.tail == State.DOWN and standing.was_live:
        return (
            _Health.STATE_DOWN,
            f"No video is coming.{reached} {check if camera.url else 'Check its sender.'}",
        )
    if camera and (camera.url or not (reached or standing.has_backlog)):
        advice = (
            f"If this lasts: {check.lower()}" if camera.url else "Push video to it, or upload a recording."
        )
        return _Health.STATE_WAITING, f"It has sent {'no live video' if reached else 'nothing'} yet. {advice}"
    rest = " Some of its video is not analysed yet." if standing.has_backlog else ""
    return _Health.STATE_RECORDED, f"It is not live.{reached}{rest}"
