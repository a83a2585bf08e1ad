"""Keeps one camera connected."""

import threading
import time
from contextlib import suppress

from prometheus_client import Counter, Gauge

from roadmesh.config.ingest import Ingest
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.live.drift import Drift
from roadmesh.ingest.live.outlet import MOST_AHEAD_MS, Outlet
from roadmesh.ingest.live.receiver import Receiver
from roadmesh.ingest.live.video import Opener, segments_of
from roadmesh.ingest.spool import Spool
from roadmesh.runtime.context import work_on
from roadmesh.runtime.health import Health
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord

_FIRST_FIX_S = 2
_NO_FIX = "its NMEA feed has no fix, so its video is left out"
_NO_POSITION = "it has neither a position nor an NMEA feed, so its video is left out"
_SET_BACK = (
    "its times are far ahead of this machine's clock, which may have been set back; a new stream begins"
)

_UP = Gauge("roadmesh_camera_up", "1 while a camera's video is reaching the spool.", ["camera"])
_CONNECTIONS = Counter("roadmesh_ingest_connections", "Connections to cameras that gave video.")
_FRAMES = Counter("roadmesh_ingest_frames", "Frames read from live cameras.", ["fate"])
_KEPT, _LEFT_OUT = _FRAMES.labels("spooled"), _FRAMES.labels("gap")


class Reader:
    """It starts at once. Its faults are its own, since a camera that is down is no fault of the process."""

    def __init__(self, camera: CameraRecord, opener: Opener, spool: Spool, config: Ingest) -> None:
        self.camera, self._opener = camera, opener
        self._subject = f"camera {camera.id}"
        self._health, self._stop = Health(), threading.Event()
        self._up, self._drift = _UP.labels(camera.id), Drift(camera.id)
        self._drift.of_timestamps(0)
        self._receiver: Receiver | None = None
        self.outlet = Outlet(spool, camera.id)
        self.outlet.beat()  # A stream that is open from before a restart has had a gap since.
        # Daemons, because nothing can interrupt a thread that waits in FFmpeg for a stalled camera.
        if camera.nmea_url:
            self._receiver = Receiver(self._subject, camera.nmea_url, config.stale_fix_s, self._stop)
            threading.Thread(target=self._receiver.run, name="nmea", daemon=True).start()
        self.thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        """Asks it to finish the segment that it is reading."""
        self._stop.set()

    def close(self, wait_s: float = 0) -> None:
        """Ends the stream. Nothing is written to the spool after it."""
        self.stop()
        self.thread.join(wait_s)
        self.outlet.close()
        self._drift.close()
        with suppress(KeyError):
            _UP.remove(self.camera.id)

    def _run(self) -> None:
        work_on(camera=self.camera.id)
        if self._receiver:
            self._receiver.has_fix.wait(_FIRST_FIX_S)
        self._health.persist(self._subject, self._read, self._stop)

    def _read(self) -> None:
        try:
            with self._opener() as video:
                _CONNECTIONS.inc()
                for segment in segments_of(video, self.outlet.connect(), self._drift):
                    # Twice, so that it is still too far ahead when the camera has been connected again.
                    if segment.time_ms > time.time() * 1000 + 2 * MOST_AHEAD_MS:
                        raise UnavailableError(_SET_BACK)
                    is_kept = False
                    if self._place(segment):
                        is_kept = self.outlet.add(segment)
                        self._health.clear(self._subject)
                    else:
                        self.outlet.skip(segment)
                        self._health.fault(self._subject, _NO_FIX if self._receiver else _NO_POSITION)
                    self._up.set(is_kept)
                    (_KEPT if is_kept else _LEFT_OUT).inc(len(segment.packets))
                    if self._stop.is_set():
                        break
        finally:
            self._up.set(0)
            self._drift.of_timestamps(0)
            self.outlet.disconnect()

    def _place(self, segment: pb.SegmentRecord) -> bool:
        if self._receiver and (place := self._receiver.place(segment.time_ms)):
            for packet in segment.packets:
                packet.position.CopyFrom(place.at(packet.time_us // 1000))
            return True
        if self._receiver or not self.camera.HasField("position"):
            return False
        position = self.camera.position
        for packet in segment.packets:
            packet.position.CopyFrom(position)
        return True
