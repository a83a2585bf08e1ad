"""Turns conditions into functions."""

import fnmatch
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from roadmesh.domain.patterns import is_near
from roadmesh.watch.engine.logic import normal
from roadmesh.watch.language import tree
from roadmesh.watch.observation import KINDS, Kind, Lists, Observation

Test = Callable[[Sequence[Observation]], bool]
"""Takes the objects by variable. It looks only at those that its condition mentions."""

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
INDEX = {name: Observation._fields.index(name) for name in KINDS}


def compiled(condition: tree.Condition, lists: Lists | None = None) -> Test:
    return _compiled(normal(condition), lists)


def _compiled(condition: tree.Condition, lists: Lists | None) -> Test:
    if isinstance(condition, tree.And | tree.Or):
        tests = [_compiled(part, lists) for part in condition.parts]
        decisive = isinstance(condition, tree.Or)

        def combined(objects: Sequence[Observation]) -> bool:
            for test in tests:
                if test(objects) is decisive:
                    return decisive
            return not decisive

        return combined
    if isinstance(condition, tree.Not):
        assert isinstance(condition.part, tree.Premise)
        return _premise(condition.part, False, lists)
    return _premise(condition, True, lists)


def _premise(premise: tree.Premise, wanted: bool, lists: Lists | None) -> Test:
    variable, index = premise.attribute.variable, INDEX[premise.attribute.name]
    is_zone = KINDS[premise.attribute.name] is Kind.ZONES
    if isinstance(premise, tree.IsNull):
        nothing = frozenset[str]() if is_zone else None
        return lambda objects: (objects[variable][index] == nothing) is wanted
    if is_zone and isinstance(premise, tree.Compare) and premise.operator == "!=":
        return _premise(tree.Compare(premise.attribute, "=", premise.other), not wanted, lists)
    if isinstance(premise, tree.Compare | tree.Near) and isinstance(premise.other, tree.Attribute):
        second, second_index = premise.other.variable, INDEX[premise.other.name]
        relate = (
            is_near if isinstance(premise, tree.Near) else _meet if is_zone else OPERATORS[premise.operator]
        )

        def related(objects: Sequence[Observation]) -> bool:
            left: Any = objects[variable][index]
            right: Any = objects[second][second_index]
            return left is not None and right is not None and relate(left, right) is wanted

        return related
    holds = _of_value(premise, lists)
    if is_zone:
        return lambda objects: any(map(holds, objects[variable].zone)) is wanted
    return lambda objects: (value := objects[variable][index]) is not None and holds(value) is wanted


def _meet(zones: frozenset[str], others: frozenset[str]) -> bool:
    return not zones.isdisjoint(others)


def _of_value(premise: tree.Premise, lists: Lists | None) -> Callable[[Any], bool]:
    match premise:
        case tree.Compare(_, name, constant):
            compare = OPERATORS[name]
            return lambda value: compare(value, constant)
        case tree.In(_, values):
            return values.__contains__
        case tree.Like(_, pattern):
            matches = re.compile(fnmatch.translate(pattern)).match
            return lambda value: matches(value) is not None
        case tree.Near(_, str(key)):
            return lambda value: is_near(value, key)
        case tree.Listed(_, watchlist, near):
            return lambda value: lists is not None and bool(lists.holds(watchlist, value, near))
    raise AssertionError(premise)
