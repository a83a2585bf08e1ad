"""Batch work gives way to live work. Whoever runs live streams raises a flag, and every worker obeys it."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.lag import Lag
from roadmesh.store.shelves import Shelves
from roadmesh.store.tasks import TaskShelves

LOOK_EVERY_S = 0.5
_FLAG = ("tasks/1/live", "lag_s")
_SHORTEST_REST_S, _LONGEST_REST_S = 3.0, 24.0
_RELAPSE_S = 15.0
_LONGEST_PAUSE_S, _TRICKLE_S = 60.0, 3.0


class Lookout:
    """The flag lapses by itself, so a process that dies leaves no task paused."""

    def __init__(self, shelves: Shelves, lags: Sequence[Callable[[], Lag]], limit_s: float) -> None:
        self._shelves, self._lags, self._limit_s = shelves, lags, limit_s
        self._rest_s, self._lapses_s = _SHORTEST_REST_S, -math.inf

    def look(self) -> None:
        """An outage is no fault here: stages that need no store go on, and must stay healthy."""
        with suppress(UnavailableError):
            self._look()

    def _look(self) -> None:
        if not (self._lags and TaskShelves(self._shelves).queue()):
            return
        if (lag_s := max(measure().seconds for measure in self._lags)) <= self._limit_s:
            return
        # Where the lag is back as soon as the tasks are, they are its cause, and must rest for longer.
        if (calm_s := time.monotonic() - self._lapses_s) > 0:
            is_relapse = calm_s < _RELAPSE_S
            self._rest_s = min(2 * self._rest_s, _LONGEST_REST_S) if is_relapse else _SHORTEST_REST_S
        self._shelves.put(_FLAG[0], {_FLAG[1]: f"{lag_s:.1f}".encode()}, self._rest_s)
        self._lapses_s = time.monotonic() + self._rest_s


class Brake:
    """A camera that is behind for some other cause slows tasks to a trickle, and never stops them."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._since_s: float | None = None

    def reason(self) -> str:
        """Why tasks must pause now. Empty if they need not."""
        if (flag := self._shelves.get(*_FLAG)) is None:
            self._since_s = None
            return ""
        if self._since_s is None:
            self._since_s = time.monotonic()
        if (time.monotonic() - self._since_s) % (_LONGEST_PAUSE_S + _TRICKLE_S) > _LONGEST_PAUSE_S:
            return ""
        return f"giving way to live video, which fell {flag.decode()} s behind"
