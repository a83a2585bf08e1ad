"""The RTSP cameras that one ingest reads."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial

from roadmesh.config.ingest import Ingest
from roadmesh.ingest.live.crowd import Crowd
from roadmesh.ingest.live.reader import Reader
from roadmesh.ingest.live.rtsp import open_rtsp
from roadmesh.ingest.live.video import Video
from roadmesh.ingest.spool import Spool
from roadmesh.runtime.health import Health
from roadmesh.v1.mesh_pb2 import CameraRecord

_BEAT_S = 1
_LAST_SEGMENT_S = 1
_SPOOL = "live video"


class LiveCameras:
    def __init__(
        self,
        spool: Spool,
        health: Health,
        config: Ingest,
        open_video: Callable[[str, float], AbstractContextManager[Video]] = open_rtsp,
    ) -> None:
        """`open_video` is given a camera's `url`, and how long it may stall."""
        self._spool, self._health, self._config, self._open_video = spool, health, config, open_video
        self._readers: dict[str, Reader] = {}
        self._crowd = Crowd()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._beating = threading.Thread(target=self._beat, name="heartbeats", daemon=True)
        self._beating.start()

    def set(self, cameras: Mapping[str, CameraRecord]) -> None:
        """Reads these, apart from any that is paused or has no address, and ends the others' streams."""
        wanted = {name: camera for name, camera in cameras.items() if camera.url and not camera.paused}
        with self._lock:
            for name, reader in list(self._readers.items()):
                if name not in wanted or _source(wanted[name]) != _source(reader.camera):
                    self._readers.pop(name).close()
            for name, camera in wanted.items():
                if name not in self._readers and not self._closed.is_set():
                    opener = partial(self._open_video, camera.url, self._config.stall_s)
                    self._readers[name] = Reader(camera, opener, self._spool, self._config)
            self._crowd.gather([reader.thread for reader in self._readers.values()])

    def close(self) -> None:
        """Ends every stream. The spool may then be closed."""
        self._closed.set()
        self._beating.join()
        with self._lock:
            readers, self._readers = self._readers.values(), {}
        for reader in readers:
            reader.stop()
        deadline_s = time.monotonic() + _LAST_SEGMENT_S
        for reader in readers:
            reader.close(max(deadline_s - time.monotonic(), 0))
        self._health.clear(_SPOOL)

    def _beat(self) -> None:
        while not self._closed.wait(_BEAT_S):
            with self._lock:
                outlets = [reader.outlet for reader in self._readers.values()]
            for outlet in outlets:
                outlet.beat()
            if refusal := next(filter(None, (outlet.refusal for outlet in outlets)), None):
                self._health.fault(_SPOOL, f"{refusal}, so it is left out")
            else:
                self._health.clear(_SPOOL)


def _source(camera: CameraRecord) -> tuple[object, ...]:
    return camera.url, camera.nmea_url, camera.HasField("position"), camera.position
