"""Opens each camera as ingest would. No finding holds its address, which may have a password."""

from collections.abc import Collection, Iterator
from functools import partial
from urllib.parse import urlsplit

from roadmesh.config import Config
from roadmesh.doctor import network
from roadmesh.doctor.checks import Check, Finding, failure, ok, skipped
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.ingest.live.rtsp import NO_STREAM, REFUSED, open_rtsp
from roadmesh.runtime.registry import Cameras
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.v1.mesh_pb2 import CameraRecord

MOST = 100
_PORTS = {"rtsp": 554, "rtsps": 322}
_READ = "See that the list of cameras can be read: `roadmesh cameras list`."
_AGAIN = "`roadmesh cameras add` again"
_NO_VIDEO = "See that it is filming, sends H.264 or HEVC over TCP, and has a key frame every few seconds."
_MENDS = {
    REFUSED: f"Run {_AGAIN} with the right ones, as rtsp://USER:PASSWORD@HOST/PATH.",
    NO_STREAM: f"Start what publishes to it, or run {_AGAIN} with the path from the camera's manual.",
}


def in_folder(config: Config, only: Collection[str]) -> Check:
    def examine() -> Iterator[Finding | Check]:
        with SqliteRegistry(config.data) as registry:
            yield from _examine(config, registry.cameras(), only)

    return Check("cameras", examine, _READ)


def check(config: Config, cameras: Cameras, only: Collection[str]) -> Check:
    return Check("cameras", lambda: _examine(config, cameras, only), _READ)


def unknown(name: str) -> Finding:
    return failure(name, "there is no such camera", "See `roadmesh cameras list` for their ids.")


def _examine(config: Config, cameras: Cameras, only: Collection[str]) -> Iterator[Finding | Check]:
    yield from (unknown(name) for name in only if name not in cameras)
    chosen = [camera for name, camera in sorted(cameras.items()) if not only or name in only]
    read = [camera for camera in chosen if camera.url and (only or not camera.paused)]
    for camera in read[:MOST]:
        examine = partial(_camera, camera, config.ingest.stall_s)
        yield Check("cameras", examine, _NO_VIDEO, camera.id, "it gave no video")
    if read[MOST:]:
        yield skipped("others", f"{len(read) - MOST:,} more were not tried; name any of them with --camera")
    if idle := len(chosen) - len(read):
        yield skipped("others", f"paused, or with no address to read: {counted(idle, 'camera')}")
    if not (cameras or only):
        yield skipped("all", "none is registered")


def _camera(camera: CameraRecord, stall_s: float) -> Iterator[Finding]:
    name, url = camera.id, urlsplit(camera.url)
    if not (camera.nmea_url or camera.HasField("position")):
        yield failure(name, "it has no position, so its video is left out", f"Run {_AGAIN}, with --at.")
    if blocked := network.obstacle(f"{url.hostname}:{url.port or _PORTS[url.scheme]}", "cameras"):
        yield failure(name, *blocked)
        return
    if camera.nmea_url and (blocked := network.obstacle(urlsplit(camera.nmea_url).netloc, "cameras")):
        yield failure(name, f"its NMEA feed: {blocked.found}, so its video is left out", blocked.mend)
    sends = None
    try:
        with open_rtsp(camera.url, stall_s) as video:
            sends = video.template
    except UnavailableError as error:  # Leaving always raises, to say why there is no more.
        if sends is None:
            yield failure(name, f"it gives no video: {error}", _MENDS.get(str(error), _NO_VIDEO))
    if sends is not None:
        yield ok(name, f"it sends {sends.codec}, {sends.columns}x{sends.rows}")
