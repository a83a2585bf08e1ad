"""Takes a query's condition apart."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from roadmesh.watch.language.tree import (
    And,
    Attribute,
    Compare,
    Condition,
    In,
    Listed,
    Not,
    Or,
    Query,
    attributes,
)
from roadmesh.watch.observation import Observation, shown

MAX_ALTERNATIVES = 8


def normal(condition: Condition, negated: bool = False) -> Condition:
    """Flattened, and with NOT only before premises. Unknown can then count as false throughout."""
    if isinstance(condition, Not):
        return normal(condition.part, not negated)
    if not isinstance(condition, And | Or):
        return Not(condition) if negated else condition
    kind = And if isinstance(condition, And) != negated else Or
    return joined(kind, (normal(part, negated) for part in condition.parts))


def joined(kind: type[And] | type[Or], parts: Iterable[Condition]) -> Condition:
    flat = tuple(
        dict.fromkeys(p for part in parts for p in (part.parts if isinstance(part, kind) else (part,)))
    )
    return flat[0] if len(flat) == 1 else kind(flat)


def split(query: Query) -> tuple[list[Condition], list[Condition]]:
    """Each variable's own condition, and the terms that relate several."""
    where = normal(query.where)
    own: list[list[Condition]] = [[] for _ in range(query.variables)]
    relations = []
    for term in where.parts if isinstance(where, And) else (where,):
        if len(variables := variables_of(term)) > 1:
            relations.append(term)
        else:
            own[min(variables, default=0)].append(term)
    return [joined(And, terms) for terms in own], relations


def variables_of(condition: Condition) -> frozenset[int]:
    return frozenset(attribute.variable for attribute in attributes(condition))


def reads(condition: Condition) -> tuple[str, ...]:
    return tuple(sorted({attribute.name for attribute in attributes(condition)}))


def names_its_plates(condition: Condition) -> bool:
    """Whether all that a normal condition asks of a plate is that it be one of some given ones."""
    if isinstance(condition, And | Or):
        return all(map(names_its_plates, condition.parts))
    match condition:
        case Compare(_, "=", str()) | In() | Listed(near=False):
            return True
    return "plate" not in reads(condition)


def alternatives(condition: Condition) -> list[list[Condition]]:
    """A normal condition as an OR of ANDs, whose parts read one attribute each as far as that stays small."""
    if not isinstance(condition, And | Or) or len(reads(condition)) == 1:
        return [[condition]]
    if isinstance(condition, Or):
        alike: dict[tuple[str, ...], list[Condition]] = {}
        for part in condition.parts:
            alike.setdefault(reads(part), []).append(part)
        parts = (
            p for names, same in alike.items() for p in ([joined(Or, same)] if len(names) == 1 else same)
        )
        options = [option for part in parts for option in alternatives(part)]
        return options if len(options) <= MAX_ALTERNATIVES else [[condition]]
    result: list[list[Condition]] = [[]]
    for part in condition.parts:
        if len(options := alternatives(part)) * len(result) > MAX_ALTERNATIVES:
            options = [[part]]
        result = [[*left, *right] for left, right in product(result, options)]
    return result


def of_first(condition: Condition) -> Condition:
    """The same condition on variable 0, so that queries can share it."""
    if isinstance(condition, And | Or):
        return type(condition)(tuple(map(of_first, condition.parts)))
    if isinstance(condition, Not):
        return Not(of_first(condition.part))
    fields: Any = (getattr(condition, name) for name in condition.__match_args__)
    return type(condition)(*(Attribute(0, f.name) if isinstance(f, Attribute) else f for f in fields))  # type: ignore[arg-type]


def columns(query: Query, objects: Sequence[Observation]) -> dict[str, Any]:
    """The attributes that it selects, of a match's objects."""
    return {
        column.name: shown(objects[column.value.variable], column.value.name)
        for column in query.columns
        if isinstance(column.value, Attribute)
    }
