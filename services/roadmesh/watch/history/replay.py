"""Runs a query on frames by showing each camera's stays to an engine, in only the frames that matter."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

from roadmesh.domain.period import Period
from roadmesh.domain.sighting import Sighting
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.limits import LIVE, LimitError
from roadmesh.watch.engine.network import Network
from roadmesh.watch.history.answerable import holds_for
from roadmesh.watch.language.tree import Form
from roadmesh.watch.observation import Match, Observation
from roadmesh.watch.sightings.seen import observed
from roadmesh.watch.sightings.windows import end_of

MAX_CAMERAS = 10_000
"""That have had a vehicle within one window."""
MAX_IN_VIEW = 1000

# A frame here stands for all those in which nothing changed.
_LIMITS = replace(LIVE, steps_per_frame=LIVE.steps_at_once // 4)


class _Camera:
    """Its real frames are those in which a stay begins or ends. Between them it makes up a few."""

    def __init__(self, network: Network) -> None:
        (self._plan,) = network.plans.values()
        self._engine, self._frame_ms = Engine(network, _LIMITS), network.frame_ticks
        self.slack_ms = self._frame_ms // 2 if self._plan.query.form is Form.RUN else 0
        """Frames are unevenly spaced, and a made-up one just before a real one would break a run."""
        self.stays: dict[str, tuple[Observation, int]] = {}
        self.due, self.is_real = 0, False
        self.is_over = False
        self._began: int | None = None

    def arrive(self, seen: Observation, last_ms: int) -> None:
        self.stays[seen.id] = seen, max(last_ms, self.stays.get(seen.id, (seen, last_ms))[1])
        self.due, self.is_real = seen.tick, True
        if len(self.stays) > MAX_IN_VIEW:
            raise LimitError(f"a camera has over {MAX_IN_VIEW:,} of its vehicles in view at once")

    def show(self) -> list[Match]:
        """The frame that is due."""
        tick, rows = self.due, [seen for seen, _ in self.stays.values()]
        matches = self._engine.frame(tick, rows)
        if self._engine.faults:
            raise LimitError(*self._engine.faults.values())
        self.stays = {id: stay for id, stay in self.stays.items() if stay[1] > tick}
        self.due, self.is_over = self._next(tick, len(rows), bool(matches)), not rows
        end = min((last_ms for _, last_ms in self.stays.values()), default=None)
        self.is_real = end is not None and end <= self.due + self.slack_ms
        if self.is_real and end is not None:
            self.due = end
        return matches

    def _next(self, tick: int, shown: int, has_matched: bool) -> int:
        query, window, frame_ms = self._plan.query, self._plan.window, self._frame_ms
        if query.form is Form.SUMMARY:
            return end_of(tick, window) if window >= frame_ms else tick + frame_ms
        if query.form is not Form.RUN:
            return tick + max(window - bool(self.stays), frame_ms)
        if has_matched or not holds_for(query, shown):
            self._began = None
        elif self._began is None:
            self._began = tick
        if has_matched or shown != len(self.stays):
            return tick + frame_ms
        if self._began is None:
            return max(last_ms for _, last_ms in self.stays.values()) if self.stays else tick
        return max(self._began + (window - 1) // frame_ms * frame_ms, tick + frame_ms)


class Replay:
    def __init__(self, network: Network, period: Period) -> None:
        self._network, self._period = network, period
        self._cameras: dict[str, _Camera] = {}
        self._due: list[tuple[int, str]] = []
        """It also holds times that an arrival has since replaced."""

    def add(self, sighting: Sighting) -> Iterator[tuple[Match, str | None]]:
        """Oldest first. A stay is cut to the period. Raises LimitError."""
        seen = observed(sighting)._replace(tick=max(sighting.time_ms, self._period.from_ms), confidence=None)
        if not (name := sighting.camera) or not self._network.judge(seen):
            return
        yield from self._until(seen.tick)
        if (camera := self._cameras.get(name)) is None:
            camera = self._cameras[name] = _Camera(self._network)
            if len(self._cameras) > MAX_CAMERAS:
                raise LimitError(f"over {MAX_CAMERAS:,} cameras have vehicles at once; name one camera")
        while camera.is_real and camera.due < seen.tick:
            yield from ((match, name) for match in camera.show())
        camera.arrive(seen, min(sighting.last_seen_ms, self._period.to_ms - 1))
        self._schedule(name)

    def finish(self) -> Iterator[tuple[Match, str | None]]:
        return self._until(None)

    def _until(self, tick: int | None) -> Iterator[tuple[Match, str | None]]:
        while self._due and (tick is None or self._due[0][0] < tick):
            due, name = heapq.heappop(self._due)
            if (camera := self._cameras.get(name)) and camera.due + camera.slack_ms == due:
                yield from ((match, name) for match in camera.show())
                if camera.is_over:
                    del self._cameras[name]
                else:
                    self._schedule(name)

    def _schedule(self, name: str) -> None:
        heapq.heappush(self._due, (self._cameras[name].due + self._cameras[name].slack_ms, name))
        if len(self._due) > 2 * len(self._cameras) + 1000:
            self._due = sorted((one.due + one.slack_ms, name) for name, one in self._cameras.items())
