"""MonitorService."""

from collections.abc import Iterator

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.control.health.disks import disks, is_full, unmeasured
from roadmesh.control.health.findings import Finding, findings, pace
from roadmesh.control.states import camera_states
from roadmesh.domain.batches import chunks
from roadmesh.domain.cameras import check_id, check_name
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.coverage import latest_frame
from roadmesh.store.quality import accept_view, qualities
from roadmesh.store.search import Search
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceServicer

_PAGE = 500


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
        cameras = camera_states(self._store, registered, self._gate.narrow(Search()))
        for page in chunks(cameras, _PAGE):
            yield pb.ListCameraHealthResponse(cameras=page)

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

    def GetHealth(
        self, request: pb.GetHealthRequest, context: ServicerContext
    ) -> Iterator[pb.GetHealthResponse]:
        wanted = check_name(request.find, "the text to find").casefold()
        registered, measured = self._gate.listed(self._registry.cameras()), disks(self._store, self._config)
        cameras = findings(
            self._store, self._config, registered, self._gate.narrow(Search()), is_full(measured)
        )
        found = [
            one
            for one in sorted(cameras, key=_rank)
            if (one.problems or not request.only_problems)
            and wanted in f"{one.health.camera} {one.health.name}".casefold()
        ]
        site = pb.SiteHealth(
            pace=pace(cameras, self._config),
            cameras=len(cameras),
            cameras_with_problems=sum(bool(one.problems) for one in cameras),
            cameras_found=len(found),
        )
        if caller.get().is_admin:
            site.disks.extend(measured)
            site.disks_note = unmeasured(self._config)
        yield pb.GetHealthResponse(site=site)
        found = found[request.offset :][: request.limit if request.HasField("limit") else None]
        for page in chunks(found, _PAGE):
            yield pb.GetHealthResponse(
                cameras=[
                    pb.CameraReport(health=one.health, quality=one.quality, problems=one.problems)
                    for one in page
                ]
            )

    def AcceptView(self, request: pb.AcceptViewRequest, context: ServicerContext) -> pb.AcceptViewResponse:
        camera = check_id(request.camera)
        self._gate.check_manages(camera)
        if (quality := qualities(self._store, self._gate.narrow(Search())).get(camera)) is None:
            raise NotFoundError(f"no video of camera {camera!r} has been analysed; check its id")
        if quality.figures.view == pb.CameraQuality.VIEW_COVERED:
            raise InputError(f"camera {camera!r} shows nothing that could be accepted; clear its lens first")
        self._gate.audit("accept view", {"camera": camera}, needs_purpose=False)
        accept_view(self._store, quality)
        return pb.AcceptViewResponse()


def _rank(camera: Finding) -> tuple[bool, int, int]:
    """Problems by their kind, then those that are behind, and then the live ones."""
    state = camera.health.state
    worst = camera.problems[0].kind if camera.problems else 0
    return not worst, worst, -1 if state == pb.CameraHealth.STATE_BEHIND else state
