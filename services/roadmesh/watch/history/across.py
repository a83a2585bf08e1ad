"""Runs a query `FROM Sightings` on sightings that come oldest first."""

from bisect import bisect_left
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from roadmesh.domain.sighting import Sighting
from roadmesh.store.notes import Lane
from roadmesh.watch.engine.limits import LimitError
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Form
from roadmesh.watch.observation import Match, Observation
from roadmesh.watch.sightings.join import Join
from roadmesh.watch.sightings.seen import observed
from roadmesh.watch.sightings.windows import Windows

MAX_NOTES = 500_000
REMEMBERED_MATCHES = 100_000
"""A moving camera's later sightings of a vehicle must not make the same match again."""

_TICK = attrgetter("tick")


class _Recent:
    """The sightings of the last window, by lane."""

    def __init__(self, window: int) -> None:
        self._window, self._notes = window, 0
        self._lanes: dict[Lane, list[Observation]] = {}
        self._kept: deque[tuple[int, Sequence[Lane]]] = deque()

    def keep(self, seen: Observation, lanes: Sequence[Lane]) -> None:
        while self._kept and self._kept[0][0] <= seen.tick - self._window:
            for lane in self._kept.popleft()[1]:
                self._notes -= 1
                del self._lanes[lane][0]
                if not self._lanes[lane]:
                    del self._lanes[lane]
        for lane in lanes:
            self._lanes.setdefault(lane, []).append(seen)
        if lanes:
            self._kept.append((seen.tick, lanes))
            self._notes += len(lanes)
        if self._notes > MAX_NOTES:
            raise LimitError(
                f"it would have to keep over {MAX_NOTES:,} notes of sightings; "
                "narrow its conditions, or shorten the window"
            )

    def recall(self, lane: Lane, first_ms: int, last_ms: int, most: int) -> Iterable[Observation]:
        waiting = self._lanes.get(lane, [])
        start = bisect_left(waiting, first_ms, key=_TICK)
        return waiting[start : min(bisect_left(waiting, last_ms + 1, key=_TICK), start + most)]


class Across:
    def __init__(self, network: Network) -> None:
        (plan,) = network.plans.values()
        self._network, self._join, self._recent = network, Join(plan), _Recent(plan.window)
        self._windows = Windows(plan) if plan.query.form is Form.SUMMARY else None
        self._reported = OrderedDict[tuple[str, ...], bool]()

    def add(self, sighting: Sighting) -> Iterator[tuple[Match, str | None]]:
        """Raises LimitError."""
        seen = observed(sighting)
        if not (variables := [variable for _, variable in self._network.met(seen)]):
            return
        if self._windows:
            matches = self._windows.add(seen)
        else:
            self._recent.keep(seen, self._join.lanes(seen, variables))
            matches = list(filter(self._is_first, self._join.matches(seen, variables, self._recent.recall)))
        yield from ((match, None) for match in matches)

    def finish(self) -> Iterator[tuple[Match, str | None]]:
        return ((match, None) for match in (self._windows.close() if self._windows else ()))

    def _is_first(self, match: Match) -> bool:
        ids = tuple(seen.id for seen in match.objects)
        is_first = self._reported.pop(ids, True)
        self._reported[ids] = False
        if len(self._reported) > REMEMBERED_MATCHES:
            self._reported.popitem(last=False)
        return is_first
