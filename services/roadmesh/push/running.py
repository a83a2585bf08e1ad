"""`roadmesh push`: a source fills a local spool, and the uplink empties it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from roadmesh.config import Camera, Config
from roadmesh.domain.digest import digest
from roadmesh.ingest.live.cameras import LiveCameras
from roadmesh.ingest.live.rtsp import open_rtsp
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.spool import Spool
from roadmesh.push.device import open_device
from roadmesh.push.folder import SETTLE_S, Watcher
from roadmesh.push.ledger import Ledger
from roadmesh.push.uplink import Uplink
from roadmesh.runtime.health import Health
from roadmesh.runtime.threads import StoppedError
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord

_KEPT_SHARE = 0.02
_LAST_SEND_S = 5

logger = logging.getLogger(__name__)


def push_folder(
    folder: Path, options: PlanOptions, config: Config, stop: threading.Event, settle_s: float = SETTLE_S
) -> None:
    """Until `stop`. The streams are left open, so that the next file continues its stream after a restart."""
    plan_recordings([], options)  # A fault in an option shows now, not with the first file.
    data_dir = _data_dir(config, str(folder.resolve()), options.camera)
    with (
        _sending(data_dir, options, config, stop) as spool,
        Ledger(data_dir) as ledger,
        suppress(StoppedError),
    ):
        Watcher(folder, options, spool, ledger, stop, settle_s).run()


def push_camera(
    source: str, nmea_url: str, options: PlanOptions, config: Config, stop: threading.Event
) -> None:
    """Until `stop`. `source` is an RTSP address or a V4L2 device."""
    name = options.camera or ""
    camera = CameraRecord(id=name, url=source, nmea_url=nmea_url)
    if nmea_url:
        options = PlanOptions(name)
    elif position := fixed_position(options, name):
        camera.position.CopyFrom(position)
    with _sending(_data_dir(config, name), options, config, stop) as spool:
        # A device with no battery may wake with its clock behind, so it does not continue an earlier stream.
        spool.end_silent(-1)
        opener = open_rtsp if "://" in source else open_device
        with closing(LiveCameras(spool, Health(), config.ingest, opener)) as cameras:
            cameras.set({name: camera})
            while not stop.wait(1):
                spool.end_silent(config.ingest.silence_s)


def fixed_position(options: PlanOptions, camera: str) -> pb.Position | None:
    configured = options.cameras.get(camera, Camera())
    at = options.at or (None if options.gps else configured.at)
    bearing_deg = configured.bearing_deg if options.bearing_deg is None else options.bearing_deg
    return FixedPlace(*at, bearing_deg).at(0) if at else None


def _data_dir(config: Config, *source: object) -> Path:
    folder = config.data / "push" / digest(*source)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def _sending(data_dir: Path, options: PlanOptions, config: Config, stop: threading.Event) -> Iterator[Spool]:
    """A refusal by the mesh sets `stop`, and is raised on leaving."""
    assert config.server
    limit_bytes, done = round(config.ingest.spool_mb * 1e6), threading.Event()
    with Spool(data_dir, limit_bytes, config.retention_days * 86_400) as spool:
        uplink = Uplink(
            config.server, spool, round(limit_bytes * _KEPT_SHARE), partial(fixed_position, options)
        )
        ended = _in_background(partial(uplink.run, done))
        ended.add_done_callback(lambda _: stop.set())
        try:
            yield spool
            deadline_s = time.monotonic() + _LAST_SEND_S
            while uplink.waiting() and not ended.done() and time.monotonic() < deadline_s:
                time.sleep(0.05)
        finally:
            done.set()
            if uplink.waiting():
                logger.info("%.1f MB are not sent yet. Run the same command to go on", spool.used_bytes / 1e6)
        with suppress(TimeoutError):
            ended.result(1)


def _in_background(task: Callable[[], None]) -> Future[None]:
    """On a daemon thread, since a call with no signal may take a minute to fail."""
    ended: Future[None] = Future()

    def run() -> None:
        try:
            task()
            ended.set_result(None)
        except Exception as error:
            ended.set_exception(error)

    threading.Thread(target=run, name="uplink", daemon=True).start()
    return ended
