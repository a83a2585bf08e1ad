"""WHERE for the plain evaluator, in SQL's three values. It shares no code with the engine."""

import operator
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from roadmesh.domain.patterns import is_near
from roadmesh.watch.language import tree
from roadmesh.watch.language.tree import And, Attribute, Condition, Not, Or
from roadmesh.watch.observation import Lists

Test = Callable[[Any], bool | None]
"""None is unknown."""
Reader = Callable[[Attribute], Callable[[Any], Any]]
OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def split(query: tree.Query, lists: Lists | None) -> tuple[list[list[Test]], list[Test]]:
    """Each variable's own tests, which take a detection, and the rest, which take one for each variable."""
    own: list[list[Test]] = [[] for _ in range(query.variables)]
    rest = []
    for term in _terms(query.where):
        variables = {attribute.variable for attribute in tree.attributes(term)}
        if len(variables) == 1:
            own[variables.pop()].append(_test(term, _of_one, lists))
        else:
            rest.append(_test(term, _of_several, lists))
    return own, rest


def _of_one(attribute: Attribute) -> Callable[[Any], Any]:
    return operator.attrgetter(attribute.name)


def _of_several(attribute: Attribute) -> Callable[[Any], Any]:
    variable, read = attribute.variable, _of_one(attribute)
    return lambda detections: read(detections[variable])


def _terms(condition: Condition) -> Iterator[Condition]:
    match condition:
        case And(parts):
            for part in parts:
                yield from _terms(part)
        case Not(Or(parts)):
            yield from _terms(And(tuple(map(Not, parts))))
        case Not(Not(part)):
            yield from _terms(part)
        case _:
            yield condition


def _test(condition: Condition, reader: Reader, lists: Lists | None) -> Test:
    match condition:
        case Not(part):
            test = _test(part, reader, lists)
            return lambda subject: None if (truth := test(subject)) is None else not truth
        case And(parts) | Or(parts):
            return _joined([_test(part, reader, lists) for part in parts], isinstance(condition, Or))
    read = reader(condition.attribute)
    if condition.attribute.name == "zone":
        return _of_zones(condition, read, reader)
    match condition:
        case tree.IsNull():
            return lambda subject: read(subject) is None
        case tree.Compare(_, sign, other):
            return _between(OPERATORS[sign], read, other, reader)
        case tree.Near(_, other):
            return _between(is_near, read, other, reader)
        case tree.In(_, values):
            return lambda subject: None if (value := read(subject)) is None else value in values
        case tree.Like(_, pattern):
            return _between(fnmatchcase, read, pattern, reader)
        case tree.Listed(_, name, near):
            assert lists
            return lambda subject: None if (key := read(subject)) is None else lists.holds(name, key, near)


def _joined(tests: Sequence[Test], decisive: bool) -> Test:
    """One true part decides an OR, and one false part an AND."""

    def test(subject: Any) -> bool | None:
        result: bool | None = not decisive
        for part in tests:
            if (truth := part(subject)) is decisive:
                return decisive
            if truth is None:
                result = None
        return result

    return test


def _between(
    holds: Callable[[Any, Any], bool], read: Callable[[Any], Any], other: Any, reader: Reader
) -> Test:
    if not isinstance(other, Attribute):
        return lambda subject: None if (value := read(subject)) is None else holds(value, other)
    read_other = reader(other)

    def test(subject: Any) -> bool | None:
        first, second = read(subject), read_other(subject)
        return None if first is None or second is None else holds(first, second)

    return test


def _of_zones(premise: tree.Premise, read: Callable[[Any], Any], reader: Reader) -> Test:
    match premise:
        case tree.IsNull():
            return lambda subject: not read(subject)
        case tree.Compare(_, sign, Attribute() as other):
            read_other = reader(other)
            return lambda subject: bool(read(subject) & read_other(subject)) == (sign == "=")
        case tree.Compare(_, sign, name):
            return lambda subject: (name in read(subject)) == (sign == "=")
        case tree.In(_, names):
            return lambda subject: bool(read(subject) & names)
        case tree.Like(_, pattern):
            return lambda subject: any(fnmatchcase(zone, pattern) for zone in read(subject))
    raise ValueError(f"{premise} is not for zones")
