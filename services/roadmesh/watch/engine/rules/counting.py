"""Queries on the detections of many frames."""

from collections.abc import Mapping
from typing import Any

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.predicates import OPERATORS
from roadmesh.watch.engine.rules.rule import Frame, Rule
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.engine.totals import Totals
from roadmesh.watch.observation import Match, Observation


class _Counting(Rule):
    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        self._members: dict[Thing, None] = {}

    def enter(self, variable: int, thing: Thing) -> None:
        self._members[thing] = None

    def leave(self, variable: int, thing: Thing, tick: int) -> None:
        del self._members[thing]

    def dump(self) -> Any:
        return [thing.id for thing in self._members]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        self._members = dict.fromkeys(things[id] for id in state)

    def _rows(self, frame: Frame) -> list[Observation]:
        if frame.masks is not None:
            return [row for row, mask in zip(frame.rows, frame.masks, strict=True) if mask & self.plan.bits]
        ids = {thing.id for thing in self._members}
        return [row for row in frame.rows if row.id in ids]


class Run(_Counting):
    """FOREACH_FRAME."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        self._began: int | None = None
        self._count, self._holds = -1, False

    def settle(self, frame: Frame) -> bool:
        count = len(self._members if frame.masks is None else self._rows(frame))
        if count != self._count:
            thresholds = self.plan.query.having
            self._count, self._holds = count, all(OPERATORS[t.operator](count, t.number) for t in thresholds)
        if not self._holds:
            self._began = None
            return frame.masks is not None
        if self._began is None:
            self._began = frame.tick
        if frame.tick - self._began + frame.network.frame_ticks >= self.plan.window:
            self._began = None
            totals = {column.name: count for column in self.plan.query.columns}
            frame.matches.append(Match(self.plan.key, frame.tick, self._rows(frame), totals or None))
        return True

    def close(self, tick: int | None) -> list[Match]:
        self._began = None
        return []

    def dump(self) -> Any:
        return [super().dump(), self._began]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        super().load(state[0], things)
        self._began = state[1]


class Summary(_Counting):
    """Totals for windows that begin at multiples of their length."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        self._totals = Totals(plan.query)
        self._last: int | None = None
        """The last tick of the window that is open."""

    def settle(self, frame: Frame) -> bool:
        if self._last is not None and frame.tick > self._last:
            frame.matches += self.close(frame.tick)
        rows = [thing.seen for thing in self._members] if frame.masks is None else self._rows(frame)
        if rows:
            self._last = frame.tick - frame.tick % self.plan.window + self.plan.window - 1
            for row in rows:
                self._totals.add(row)
            self.budget.check_state(self._totals.size)
        return self._last is not None

    def close(self, tick: int | None) -> list[Match]:
        if self._last is None or (tick is not None and tick <= self._last):
            return []
        matches = [Match(self.plan.key, self._last, (), row) for row in self._totals.rows()]
        self._totals, self._last = Totals(self.plan.query), None
        return matches

    def dump(self) -> Any:
        totals = {"totals": self._totals.dump(), "plates": self._totals.plates()}
        return {"members": super().dump(), "last": self._last, **totals}

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        super().load(state["members"], things)
        self._last = state["last"]
        self._totals.load(state["totals"])
