"""Finds the combinations that one sighting completes. Live and stored sightings share it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from roadmesh.store.notes import Lane
from roadmesh.watch.engine.limits import LimitError
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.observation import Match, Observation
from roadmesh.watch.sightings.routes import Index, Step, is_selective, route

MAX_READ = 2000
MAX_LOOKUPS = 200
MAX_TESTS = 20_000
MAX_MATCHES = 250
"""Each for one sighting and one query."""

Recall = Callable[[Lane, int, int, int], Iterable[Observation | None]]
"""A lane's sightings between two times, both included, with None for each that may not be used.

Past the number given, it may leave some out.
"""

_HOUR_MS = 3_600_000
_ADVICE = "relate the objects by their plates, narrow their conditions, or shorten the window"


class Join:
    """It keeps nothing, so any thread may call it."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        variables = range(plan.query.variables)
        self.routes = [route(plan, variable) for variable in variables]
        steps = [step for steps in self.routes for step in steps]
        self._indexes = [{step.by for step in steps if step.variable == variable} for variable in variables]
        self.rank = {variable: rank for rank, variable in enumerate(plan.query.order)}

    def lanes(self, seen: Observation, variables: Iterable[int]) -> list[Lane]:
        """Where others will look for a sighting that meets these variables' own conditions."""
        return [lane for n in variables for index in self._indexes[n] for lane in self.filed(seen, n, index)]

    def filed(self, seen: Observation, variable: int, index: Index) -> list[Lane]:
        shelf_ms = 2 * self.plan.window
        if not is_selective(index):  # It may take in a whole town's sightings, so it needs more shelves.
            shelf_ms = min(shelf_ms, max(_HOUR_MS, shelf_ms // 24))
        name = f"{self.plan.key}/{index.attribute}{'~' if index.near else '='}"
        return [Lane(name + value, variable, shelf_ms) for value in index.values(seen)]

    def matches(self, seen: Observation, variables: Iterable[int], recall: Recall) -> list[Match]:
        """With the sighting as each of these variables in turn. Raises LimitError."""
        search = _Search(self, seen, recall)
        for variable in variables:
            search.begin(variable)
        return search.matches


class _Search:
    def __init__(self, join: Join, seen: Observation, recall: Recall) -> None:
        self._join, self._plan, self._seen, self._recall = join, join.plan, seen, recall
        self._objects: list[Any] = [None] * join.plan.query.variables
        self._recalled: dict[tuple[Lane, int, int], list[Observation]] = {}
        self._read = self._tests = 0
        self.matches: list[Match] = []

    def begin(self, variable: int) -> None:
        self._objects[variable] = self._seen
        self._extend(self._join.routes[variable], [variable])

    def _extend(self, todo: Sequence[Step], chosen: Sequence[int]) -> None:
        objects = self._objects
        if not todo:
            self.matches.append(Match(self._plan.key, max(seen.tick for seen in objects), tuple(objects)))
            if len(self.matches) > MAX_MATCHES:
                raise LimitError(f"one sighting made over {MAX_MATCHES:,} matches; {_ADVICE}")
            return
        step = todo[0]
        first_ms, last_ms = self._span(step.variable, chosen)
        taken = {objects[variable].id for variable in chosen}
        for other in self._candidates(step, chosen[0]):
            self._tests += self._plan.effort
            if self._tests > MAX_TESTS:
                raise LimitError(f"one sighting took over {MAX_TESTS:,} comparisons; {_ADVICE}")
            if first_ms <= other.tick <= last_ms and other.id not in taken:
                objects[step.variable] = other
                if all(test(objects) for test in step.tests):
                    self._extend(todo[1:], [*chosen, step.variable])

    def _span(self, variable: int, chosen: Sequence[int]) -> tuple[int, int]:
        """When the variable's sighting may have been first seen, given those chosen. Both ends count."""
        rank, reach = self._join.rank, self._plan.window - 1
        firsts, lasts = [], []
        for other in chosen:
            tick = self._objects[other].tick
            firsts.append(tick + 1 if rank and rank[other] < rank[variable] else tick - reach)
            lasts.append(tick - 1 if rank and rank[other] > rank[variable] else tick + reach)
        return max(firsts), min(lasts)

    def _candidates(self, step: Step, start: int) -> Iterator[Observation]:
        """A lane is read once, over all the time that the first sighting allows."""
        span, found = self._span(step.variable, [start]), {}
        for lane in self._join.filed(self._objects[step.source], step.variable, step.by):
            if (others := self._recalled.get((lane, *span))) is None:
                others = self._recalled[lane, *span] = self._look_up(lane, *span)
            found.update({other.sighting: other for other in others})
        return iter(found.values())

    def _look_up(self, lane: Lane, first_ms: int, last_ms: int) -> list[Observation]:
        if len(self._recalled) >= MAX_LOOKUPS:
            raise LimitError(f"one sighting took over {MAX_LOOKUPS:,} look-ups; {_ADVICE}")
        others = []
        for other in self._recall(lane, first_ms, last_ms, MAX_READ + 1):
            if other:
                others.append(other)
            self._read += 1
            if self._read > MAX_READ:
                raise LimitError(f"one sighting had to be tried with over {MAX_READ:,} others; {_ADVICE}")
        return others
