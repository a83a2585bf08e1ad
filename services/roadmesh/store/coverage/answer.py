"""What a search could not see."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area
from roadmesh.domain.grid import Grid
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.store.coverage.atlas import atlas_of
from roadmesh.store.coverage.pieces import State
from roadmesh.store.coverage.places import Places
from roadmesh.store.coverage.summary import summary
from roadmesh.store.coverage.survey import Survey, survey
from roadmesh.store.coverage.timeline import Ints, time_before
from roadmesh.store.protocol import Store
from roadmesh.store.search import Search
from roadmesh.v1 import query_pb2 as pb

MAX_GAPS = 1000
_REASONS: dict[int, "pb.Coverage.Reason"] = {
    State.NOT_RECORDED: pb.Coverage.REASON_NOT_RECORDED,
    State.DOWN: pb.Coverage.REASON_DOWN,
    State.UNPROCESSED: pb.Coverage.REASON_UNPROCESSED,
    State.EXPIRED: pb.Coverage.REASON_EXPIRED,
    State.REMOVED: pb.Coverage.REASON_REMOVED,
}


class Coverage:
    def __init__(self, found: Survey, asked: Period, allowed: Period, plateless: Sequence[str]) -> None:
        self._found = found
        self.message = pb.Coverage(
            cameras=len(found.names),
            hidden_sources=found.hidden_sources,
            watched=self.watched_during(found.from_ms, found.to_ms),
        )
        common = list(_common_gaps(found, asked, allowed))
        self.message.gaps.extend(common)
        self._add_gaps(MAX_GAPS - len(common))
        self.message.summary = summary(found, self.message.watched, asked, allowed, plateless)

    def watched_during(self, from_ms: int, to_ms: int) -> float:
        """The share of the cameras' time in this part of the period that can be searched."""
        return float(self.watched_steps(np.array([from_ms, max(from_ms, to_ms)]))[0])

    def watched_steps(self, edges_ms: Ints) -> NDArray[np.float64]:
        """(N,): the same between each two of (N + 1,) rising times."""
        found = self._found
        edges_ms = np.minimum(np.maximum(edges_ms, found.from_ms), found.to_ms)
        analysed_ms, pending_ms = (
            np.diff(time_before(found.stretches, state, edges_ms))
            for state in (State.ANALYSED, State.PENDING)
        )
        whole_ms = len(found.names) * np.diff(edges_ms).astype(np.float64) - pending_ms
        shares: NDArray[np.float64] = analysed_ms / np.maximum(whole_ms, 1)
        return shares

    def watched_in(self, area: Area) -> float:
        """The same for the cameras in this part of the area. 0 where it has none."""
        return self._places.watched_in(area)

    def watched_cells(self, grid: Grid) -> NDArray[np.float64]:
        """(rows * cols,): the same for each cell of a grid over the search's area, row by row."""
        return self._places.watched_grid(grid).ravel()

    @cached_property
    def _places(self) -> Places:
        return Places(self._found)

    def _add_gaps(self, most: int) -> None:
        found, stretches = self._found, self._found.stretches
        is_gap = (stretches.state != State.ANALYSED) & (stretches.state != State.PENDING)
        if len(found.names) > 1 and not found.names[0]:  # With no name, it would read as every camera's.
            is_gap &= (stretches.camera != 0) | (stretches.state != State.NOT_RECORDED)
        gaps = np.flatnonzero(is_gap)
        if len(gaps) > most:
            self.message.gaps_left_out = len(gaps) - most
            longest = np.argsort(stretches.from_ms[gaps] - stretches.to_ms[gaps], kind="stable")
            gaps = np.sort(gaps[longest[:most]])
        for camera, from_ms, to_ms, state in zip(
            *(column[gaps].tolist() for column in stretches), strict=True
        ):
            gap = self.message.gaps.add(
                camera=found.names[camera] or None, from_ms=from_ms, to_ms=to_ms, reason=_REASONS[state]
            )
            if position := found.positions[camera]:
                gap.position.lat, gap.position.lon = position


def coverage(
    store: Store, asked: Search, allowed: Search, counts_only: Callable[[str], bool] = lambda _: False
) -> Coverage:
    """`allowed` is what the caller may see of `asked`. `counts_only` says which cameras read no plates."""
    found = survey(atlas_of(store), asked, allowed)
    return Coverage(found, asked.period, allowed.period, list(filter(counts_only, found.names)))


def _common_gaps(found: Survey, asked: Period, allowed: Period) -> Iterator[pb.Coverage.Gap]:
    """Those of every camera: beyond the look-back, before and after all that there is, and the future."""
    visible_ms = min(max(asked.from_ms, allowed.from_ms), asked.to_ms)
    visible_ms = asked.to_ms if allowed.from_ms >= allowed.to_ms else visible_ms
    edges = [(asked.from_ms, visible_ms, pb.Coverage.REASON_HIDDEN)]
    if len(found.stretches.camera):
        edges.append((visible_ms, found.visible_ms, pb.Coverage.REASON_NOT_RECORDED))
        edges.append((found.to_ms, asked.to_ms, pb.Coverage.REASON_NOT_RECORDED))
    else:
        edges.append((visible_ms, asked.to_ms, pb.Coverage.REASON_NOT_RECORDED))
    for from_ms, to_ms, reason in edges:
        if from_ms < to_ms:
            yield pb.Coverage.Gap(
                from_ms=None if from_ms == ALWAYS.from_ms else from_ms,
                to_ms=None if to_ms == ALWAYS.to_ms else to_ms,
                reason=reason,
            )
