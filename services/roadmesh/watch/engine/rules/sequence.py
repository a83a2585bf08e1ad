"""Objects that first meet their conditions one after another."""

from collections.abc import Mapping
from typing import Any

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.rules.combinations import steps
from roadmesh.watch.engine.rules.rule import Frame, Rule, paired
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.observation import as_match


class Succession(Rule):
    """The last object has only one first frame, so no combination can come twice, and none is remembered."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        self._firsts: list[dict[Thing, int]] = [{} for _ in range(plan.query.variables)]
        """By variable, in the order of their ticks."""
        self._entering: list[tuple[int, Thing]] = []
        self._steps = steps(plan, plan.query.order[::-1])[1:]
        self._objects: list[Any] = [None] * plan.query.variables

    def enter(self, variable: int, thing: Thing) -> None:
        if thing not in self._firsts[variable]:
            self._entering.append((variable, thing))

    def forget(self, thing: Thing) -> None:
        for firsts in self._firsts:
            firsts.pop(thing, None)

    def settle(self, frame: Frame) -> bool:
        for variable, thing in self._entering:
            self._firsts[variable][thing] = frame.tick
            if variable == self.plan.query.order[-1]:
                self._objects[variable] = thing.seen
                if self.plan.query.variables == 2 and not self.plan.tests:
                    self._pair(variable, thing, frame)
                else:
                    self._extend((thing,), frame.tick, frame)
        self._entering = []
        self.budget.check_state(sum(map(len, self._firsts)))
        return False

    def dump(self) -> Any:
        return [{thing.id: tick for thing, tick in firsts.items()} for firsts in self._firsts]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        self._firsts = [{things[id]: tick for id, tick in firsts.items()} for firsts in state]

    def _pair(self, variable: int, last: Thing, frame: Frame) -> None:
        """The usual case, which in a long window gives thousands of matches at once."""
        key, tick, seen, firsts = self.plan.key, frame.tick, last.seen, self._firsts[1 - variable]
        after = tick - self.plan.window
        earlier = [
            thing.seen for thing, first in firsts.items() if after < first < tick and thing is not last
        ]
        self.budget.spend(len(firsts) + len(earlier) * self.budget.limits.steps_per_match)
        frame.matches += paired(key, tick, seen, earlier, is_second=bool(variable))

    def _extend(self, later: tuple[Thing, ...], before: int, frame: Frame) -> None:
        variable, tests = self._steps[len(later) - 1]
        objects, budget, after = self._objects, self.budget, frame.tick - self.plan.window
        is_earliest, tried, found = len(later) == len(self._steps), 0, []
        for thing, tick in reversed(self._firsts[variable].items()):
            if tick <= after:
                break
            tried += 1
            if tick >= before or thing in later:
                continue
            objects[variable] = thing.seen
            if tests and not all(test(objects) for test in tests):
                continue
            if is_earliest:
                found.append(as_match((self.plan.key, frame.tick, tuple(objects), None)))
            else:
                self._extend((*later, thing), tick, frame)
        budget.spend(tried * self.plan.effort + len(found) * budget.limits.steps_per_match)
        frame.matches += reversed(found)
