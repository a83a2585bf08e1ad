"""A moving camera's position, from a TCP feed of NMEA sentences."""

import math
import socket
import threading
import time
from collections import deque
from urllib.parse import urlsplit

from roadmesh.domain.cameras import parse_nmea_url
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.gps.nmea import parse_nmea
from roadmesh.ingest.places import MovingPlace
from roadmesh.runtime.health import Health

_SILENCE_S = 10
_LONGEST_LINE = 1024
_KEPT_FIXES = 32
# A receiver gives each fix in several sentences, one after another.
_SAME_FIX_MS = 200
# gpsd says nothing until it is asked. Other feeds do not read.
_GPSD_GREETING, _GPSD_WATCH = b'{"class":"VERSION"', b'?WATCH={"enable":true,"nmea":true}\n'


class Receiver:
    """A fix is timed by its arrival, as the video is, so the receiver's clock need not agree with ours."""

    def __init__(self, camera: str, url: str, stale_s: float, stop: threading.Event) -> None:
        self._subject, self._url, self._stale_ms, self._stop = (
            f"NMEA feed of {camera}",
            url,
            stale_s * 1000,
            stop,
        )
        self._health = Health()
        self._fixes: deque[tuple[int, float, float]] = deque(maxlen=_KEPT_FIXES)
        self._bearings_deg: deque[float | None] = deque(maxlen=_KEPT_FIXES)
        self._place: MovingPlace | None = None
        self.has_fix = threading.Event()

    def run(self) -> None:
        self._health.persist(self._subject, self._read, self._stop)

    def place(self, time_ms: int) -> MovingPlace | None:
        """None before the first fix, and once the last is stale."""
        place = self._place
        return place if place and time_ms - place.times_ms[-1] <= self._stale_ms else None

    def _read(self) -> None:
        url = urlsplit(parse_nmea_url(self._url))
        address = (url.hostname, url.port or 0)
        try:
            with socket.create_connection(address, _SILENCE_S) as link, link.makefile("rb") as lines:
                while not self._stop.is_set():
                    if not (line := lines.readline(_LONGEST_LINE)):
                        raise ConnectionError("it has closed the connection")
                    if line.startswith(_GPSD_GREETING):
                        link.sendall(_GPSD_WATCH)
                    for fix in parse_nmea(line.decode("latin-1")).fixes:
                        self._add(time.time_ns() // 1_000_000, fix.lat, fix.lon)
        except (OSError, UnicodeError) as error:
            raise UnavailableError(f"{url.netloc}: {getattr(error, 'strerror', None) or error}") from None

    def _add(self, now_ms: int, lat: float, lon: float) -> None:
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            return
        if self._fixes and now_ms < self._fixes[-1][0]:  # The clock was set back.
            self._fixes.clear()
            self._bearings_deg.clear()
        if self._fixes and now_ms - self._fixes[-1][0] < _SAME_FIX_MS:
            return
        self._fixes.append((now_ms, lat, lon))
        # The direction of the last second or so. Through a stop it stays as it was.
        bearing_deg = MovingPlace.through(list(self._fixes)[-6:]).bearings_deg[-1]
        kept_deg = self._bearings_deg[-1] if self._bearings_deg else None
        self._bearings_deg.append(kept_deg if math.isnan(bearing_deg) else bearing_deg)
        self._place = MovingPlace.through(list(self._fixes), list(self._bearings_deg))
        self._health.clear(self._subject)
        self.has_fix.set()
