"""Two to four objects that are live, or in one frame, with any relations between them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from roadmesh.watch.engine.limits import Limits
from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.predicates import Test
from roadmesh.watch.engine.rules.rule import Frame, Reported, Rule
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.observation import as_match

_Steps = Sequence[tuple[int, Sequence[Test]]]


def steps(plan: Plan, variables: Sequence[int]) -> _Steps:
    """The variables in this order, each with the relations that can be tested once it is chosen."""
    return [
        (
            variable,
            [test for needs, test in plan.tests if variable in needs and needs <= {*variables[: n + 1]}],
        )
        for n, variable in enumerate(variables)
    ]


class Combinations(Rule):
    """It tries only the combinations of which a member is new, or a relation may have changed."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        super().__init__(plan, limits)
        self._members: list[dict[Thing, None]] = [{} for _ in range(plan.query.variables)]
        self._entering: list[tuple[int, Thing]] = []
        self._doubtful: list[Mapping[int, Thing]] = []
        self._reported = Reported()
        self._steps: dict[tuple[int, ...], _Steps] = {}
        self._things: list[Any] = [None] * plan.query.variables
        self._objects: list[Any] = [None] * plan.query.variables

    def enter(self, variable: int, thing: Thing) -> None:
        self._entering.append((variable, thing))

    def leave(self, variable: int, thing: Thing, tick: int) -> None:
        del self._members[variable][thing]

    def forget(self, thing: Thing) -> None:
        self._reported.serials.pop(thing, None)
        for members in self._members:
            members.pop(thing, None)

    def reconsider(self, objects: Mapping[int, Thing]) -> None:
        self._doubtful.append(objects)

    def settle(self, frame: Frame) -> bool:
        if not self.plan.tests:
            self._refuse_hopeless()
        for _, thing in self._entering:
            self._reported.admit(thing)
        for given in self._doubtful:
            self._complete(given, frame)
        for variable, thing in self._entering:
            self._complete({variable: thing}, frame)
            self._members[variable][thing] = None
        self._entering, self._doubtful = [], []
        self._reported.check(self.budget)
        return False

    def dump(self) -> Any:
        return [self._reported.dump(), [[thing.id for thing in members] for members in self._members]]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        self._reported.load(state[0], things)
        self._members = [dict.fromkeys(things[id] for id in ids) for ids in state[1]]

    def _refuse_hopeless(self) -> None:
        """Every combination will be a match, so a crowd is refused before the work and not after it."""
        sizes = [len(members) for members in self._members]
        for variable, _ in self._entering:
            sizes[variable] += 1
        self.budget.check_state(math.prod(max(size - n, 0) for n, size in enumerate(sorted(sizes))))

    def _complete(self, given: Mapping[int, Thing], frame: Frame) -> None:
        if (key := tuple(given)) not in self._steps:
            others = (variable for variable in range(len(self._members)) if variable not in given)
            self._steps[key] = steps(self.plan, [*given, *others])
        candidates = [(given[n],) if n in given else members for n, members in enumerate(self._members)]
        if all(candidates):
            self._extend(self._steps[key], candidates, (), frame)
        self._reported.check(self.budget)

    def _extend(self, todo: _Steps, candidates: Any, chosen: tuple[Thing, ...], frame: Frame) -> None:
        variable, tests = todo[len(chosen)]
        things, objects, budget = self._things, self._objects, self.budget
        budget.spend(len(candidates[variable]) * self.plan.effort)
        for thing in candidates[variable]:
            if thing in chosen:
                continue
            things[variable], objects[variable] = thing, thing.seen
            for test in tests:
                if not test(objects):
                    break
            else:
                if len(chosen) + 1 < len(todo):
                    self._extend(todo, candidates, (*chosen, thing), frame)
                    continue
                serials = tuple(map(self._reported.serials.__getitem__, things))
                if serials not in self._reported.combinations:
                    self._reported.combinations.add(serials)
                    budget.spend(budget.limits.steps_per_match)
                    frame.matches.append(as_match((self.plan.key, frame.tick, tuple(objects), None)))


class Couples(Combinations):
    """The usual case of two variables, without the recursion."""

    def _complete(self, given: Mapping[int, Thing], frame: Frame) -> None:
        firsts = (given[0],) if 0 in given else self._members[0]
        seconds = (given[1],) if 1 in given else self._members[1]
        plan, budget, reported = self.plan, self.budget, self._reported
        budget.spend(len(firsts) * len(seconds) * plan.effort)
        for first in firsts:
            for second in seconds:
                objects = first.seen, second.seen
                for _, test in plan.tests:
                    if not test(objects):
                        break
                else:
                    serials = reported.serials[first], reported.serials[second]
                    if first is not second and serials not in reported.combinations:
                        reported.combinations.add(serials)
                        budget.spend(budget.limits.steps_per_match)
                        frame.matches.append(as_match((plan.key, frame.tick, objects, None)))
