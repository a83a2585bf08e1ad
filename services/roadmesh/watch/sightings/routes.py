"""Plans how, from a sighting that stands for one variable, those for the others are looked up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadmesh.watch.engine.network import Plan
from roadmesh.watch.engine.predicates import Test
from roadmesh.watch.engine.rules.combinations import steps
from roadmesh.watch.language.tree import Attribute, Compare, Near
from roadmesh.watch.observation import Observation


class Index(NamedTuple):
    """What a variable's sightings are filed under. With no attribute, they all lie together."""

    attribute: str = ""
    near: bool = False

    def values(self, seen: Observation) -> list[str]:
        """Two sightings that the relation holds for share one of these."""
        if not self.attribute:
            return [""]
        if (value := getattr(seen, self.attribute)) is None:
            return []
        # Plates within one slip become equal once each may lose a character.
        shortened = (value[:n] + value[n + 1 :] for n in range(len(value) if self.near else 0))
        return list(dict.fromkeys([value, *shortened]))


_SELECTIVE = (Index("plate"), Index("plate", near=True))
_BEST_FIRST = (*_SELECTIVE, *map(Index, ("camera", "color", "heading", "direction", "label")), Index())


class Step(NamedTuple):
    variable: int
    by: Index
    source: int
    """The variable, already chosen, whose value is looked up."""
    tests: Sequence[Test] = ()


def is_selective(index: Index) -> bool:
    return index in _SELECTIVE


def route(plan: Plan, start: int) -> list[Step]:
    """Each step takes the variable that the narrowest equality ties to those before it."""
    ties, chosen, result = list(_ties(plan)), [start], []
    while left := [variable for variable in range(plan.query.variables) if variable not in chosen]:
        options = [tie for tie in ties if tie.source in chosen and tie.variable in left]
        step = min([*options, Step(left[0], Index(), start)], key=lambda s: _BEST_FIRST.index(s.by))
        chosen.append(step.variable)
        result.append(step)
    return [
        step._replace(tests=tests) for step, (_, tests) in zip(result, steps(plan, chosen)[1:], strict=True)
    ]


def _ties(plan: Plan) -> Iterator[Step]:
    for relation in plan.relations:
        match relation:
            case Compare(left, "=", Attribute() as right) | Near(left, Attribute() as right):
                index = Index(left.name, isinstance(relation, Near))
                if left.name == right.name and index in _BEST_FIRST:
                    yield Step(left.variable, index, right.variable)
                    yield Step(right.variable, index, left.variable)
