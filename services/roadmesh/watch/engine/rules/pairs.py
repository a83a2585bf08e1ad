"""Two live objects, with no relation between them."""

from collections.abc import Collection, Mapping
from typing import Any

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.rules.rule import Frame, Reported, Rule, paired
from roadmesh.watch.engine.thing import Thing


class Pairs(Rule):
    """A pair has been reported if both ever met their conditions at once, which their times show.

    Only where both have stopped meeting them since is the pair itself remembered.
    """

    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        # By variable, and each in the order of its ticks.
        self._entered: list[dict[Thing, int]] = [{}, {}]
        self._left: list[dict[Thing, int]] = [{}, {}]
        self._entering: list[tuple[int, Thing]] = []
        self._reported = Reported()
        self._steps = 0

    def enter(self, variable: int, thing: Thing) -> None:
        self._entering.append((variable, thing))

    def leave(self, variable: int, thing: Thing, tick: int) -> None:
        entered = self._entered[variable].pop(thing)
        for other, left in reversed(self._left[1 - variable].items()):
            if left <= entered:
                break
            self._reported.combinations.add(self._pair(variable, thing, other))
            self._steps += 1
        self._left[variable][thing] = tick

    def forget(self, thing: Thing) -> None:
        for members in (*self._entered, *self._left, self._reported.serials):
            members.pop(thing, None)

    def settle(self, frame: Frame) -> bool:
        key, tick, budget = self.plan.key, frame.tick, self.budget
        for variable, thing in self._entering:
            self._reported.admit(thing)
            if others := self._new_partners(variable, thing):
                partners = [other.seen for other in others if other is not thing]
                budget.spend(len(partners) * budget.limits.steps_per_match)
                frame.matches += paired(key, tick, thing.seen, partners, is_second=bool(variable))
            self._entered[variable][thing] = tick
        budget.spend(self._steps)
        self._entering, self._steps = [], 0
        self._reported.check(budget)
        return False

    def dump(self) -> Any:
        sides = (*self._entered, *self._left)
        return [self._reported.dump(), [{thing.id: tick for thing, tick in side.items()} for side in sides]]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        self._reported.load(state[0], things)
        sides = [{things[id]: tick for id, tick in side.items()} for side in state[1]]
        self._entered, self._left = sides[:2], sides[2:]

    def _new_partners(self, variable: int, thing: Thing) -> Collection[Thing]:
        others = self._entered[1 - variable]
        if (left := self._left[variable].pop(thing, None)) is None:
            return others
        partners = []
        for other, entered in reversed(others.items()):
            if entered < left:
                break
            self._steps += 1
            if self._pair(variable, thing, other) not in self._reported.combinations:
                partners.append(other)
        return partners[::-1]

    def _pair(self, variable: int, thing: Thing, other: Thing) -> tuple[int, int]:
        own, others = self._reported.serials[thing], self._reported.serials[other]
        return (others, own) if variable else (own, others)
