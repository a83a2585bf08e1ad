"""Tells the operator of clocks that disagree with this machine's."""

import logging
import time
from contextlib import suppress

from prometheus_client import Gauge

_NOTICED_S = 2
# A sender's time is read before it connects, and a camera's date is seldom set with care.
_WRONG_S = 60
_QUIET_S = 600

_DRIFT = Gauge(
    "roadmesh_camera_clock_drift_seconds",
    "What a camera's clock has gained since it connected, or how far a sender's is ahead.",
    ["camera"],
)

logger = logging.getLogger(__name__)


class Drift:
    """Of one camera. Each finding is logged again only if it has changed, and ten minutes have passed."""

    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._series: Gauge | None = None
        self._told: dict[str, tuple[float, float]] = {}

    def of_timestamps(self, gained_s: float) -> None:
        # Looked up once, so that a reader that outlives its camera does not bring the series back.
        self._series = self._series or _DRIFT.labels(self._camera)
        self._series.set(gained_s)
        text = "its timestamps are %s this machine's clock since it connected; its times are corrected"
        self._tell(text, gained_s, _NOTICED_S)

    def of_date(self, ahead_s: float) -> None:
        self._tell("its own date is %s this machine's, which times its video", ahead_s, _WRONG_S)

    def of_sender(self, ahead_s: float) -> None:
        _DRIFT.labels(self._camera).set(ahead_s)
        self._tell("its sender's clock is %s this machine's; run NTP on both", ahead_s, _WRONG_S)

    def of_frame(self, ahead_s: float) -> None:
        text = "its frames are timed %s this machine's clock; unless they were held up, run NTP on both"
        self._tell(text, ahead_s, _WRONG_S)

    def of_jump(self, step_s: float) -> None:
        self._tell("its video is %s what it had sent, so a new stream begins", step_s, _NOTICED_S)

    def close(self) -> None:
        with suppress(KeyError):
            _DRIFT.remove(self._camera)

    def _tell(self, text: str, ahead_s: float, least_s: float) -> None:
        told_s, quiet_until_s = self._told.get(text, (0, 0))
        if min(abs(ahead_s), abs(ahead_s - told_s)) >= least_s and time.monotonic() >= quiet_until_s:
            self._told[text] = ahead_s, time.monotonic() + _QUIET_S
            apart = f"{abs(ahead_s):,.0f} s {'ahead of' if ahead_s > 0 else 'behind'}"
            logger.warning("camera %s: %s", self._camera, text % apart)
