"""Totals over sightings, for windows that begin at multiples of their length."""

from collections.abc import Iterator

from roadmesh.watch.engine.limits import LIVE, Budget
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.totals import Totals
from roadmesh.watch.observation import Match, Observation


def end_of(tick: int, window: int) -> int:
    """The first tick after its window."""
    return tick - tick % window + window


class Windows:
    """Give it the sightings that meet WHERE, oldest first."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._budget = plan, Budget(LIVE)
        self._totals, self._end = Totals(plan.query), 0

    def add(self, seen: Observation) -> list[Match]:
        """The rows of the window that it closes, if any. Raises LimitError."""
        end = end_of(seen.tick, self._plan.window)
        closed = [] if end == self._end else list(self.close())
        self._end = end
        self._totals.add(seen)
        self._budget.check_state(self._totals.size)
        return closed

    def close(self) -> Iterator[Match]:
        totals, self._totals = self._totals, Totals(self._plan.query)
        return (Match(self._plan.key, self._end - 1, (), row) for row in totals.rows())
