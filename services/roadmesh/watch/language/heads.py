"""What SELECT asks for."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count

from lark import Token

from roadmesh.watch.language import constants
from roadmesh.watch.language.errors import Fault, Node
from roadmesh.watch.language.limits import MAX_COLUMNS, MAX_OBJECTS
from roadmesh.watch.language.names import RELATIONS, Scope, function_of, is_a, is_object, parts
from roadmesh.watch.language.tree import Aggregate, Attribute, Column, Compare, attributes

RESERVED = ("frame", "time", "offset_s", "objects", "query")
"""The fields that a match has besides its columns."""
_ALL = ("label", "color", "confidence", "plate", "direction", "camera", "zone", "box")


@dataclass
class Head:
    relations: list[Compare] = field(default_factory=list)
    order: tuple[int, ...] = ()
    columns: dict[Column, Node] = field(default_factory=dict)
    """Each with its item."""
    objects: list[Node] = field(default_factory=list)
    """The items that ask for whole objects."""

    def add(self, value: Attribute | Aggregate, name: str, item: Node) -> None:
        if len(self.columns) == MAX_COLUMNS:
            raise Fault(item, f"a query may have up to {MAX_COLUMNS} columns")
        self.columns[Column(_unused(name, {column.name for column in self.columns}), value)] = item


def head_of(node: Node, scope: Scope) -> Head:
    head = Head()
    aliases = _aliases(node)
    for item in parts(node):
        value, alias = parts(item)
        function = function_of(value) if is_a("call", value) else None
        if isinstance(value, Token) or is_object(value) or function in ("SEQ", *RELATIONS):
            if alias:
                raise Fault(alias, "AS names an attribute or a total, and not an object")
            _add_objects(head, item, function, scope)
            continue
        column = scope.aggregate(value) if function else scope.attribute(value, or_box=True)
        name = constants.name(alias) if alias else _unused(name_of(value, column, scope), aliases)
        head.add(column, name, item)
    related = {*head.order, *(a.variable for relation in head.relations for a in attributes(relation))}
    if related and len(related) < len(scope.numbers):
        number = next(n for variable, n in enumerate(scope.numbers) if variable not in related)
        what = "the SEQ" if head.order else "a relation; to test other objects too, put the relation in WHERE"
        raise Fault(node, f"Object[{number}] is not in {what}")
    return head


def name_of(node: Node, value: Attribute | Aggregate, scope: Scope) -> str:
    """An attribute keeps the spelling that it was given."""
    if isinstance(value, Aggregate):
        argument = parts(node)[2]
        if value.attribute is None or is_object(argument):
            return "count"
        return f"{value.function.lower()}_{name_of(argument, value.attribute, scope)}"
    word, _, *path = parts(node)
    return _numbered([word, *path][-1].casefold(), value.variable, scope)


def _add_objects(head: Head, item: Node, function: str | None, scope: Scope) -> None:
    value = parts(item)[0]
    head.objects.append(item)
    if function and (head.order or (function == "SEQ" and head.relations)):
        raise Fault(item, "SELECT takes one SEQ, and no relation beside it; put a relation in WHERE")
    if function == "SEQ":
        head.order = tuple(scope.objects(value, MAX_OBJECTS))
    elif function:
        head.relations.append(scope.relation(value))
    elif isinstance(value, Token):
        for variable in range(len(scope.numbers)):
            for name in _ALL[:-2] if scope.on_sightings else _ALL:
                head.add(Attribute(variable, name), _numbered(name, variable, scope), item)
    else:
        scope.variable(value)


def _aliases(node: Node) -> set[str]:
    taken = set[str]()
    for alias in filter(None, (parts(item)[1] for item in parts(node))):
        if (name := constants.name(alias)) in (*taken, *RESERVED):
            raise Fault(alias, f"a match already has a field called {name}; choose another name")
        taken.add(name)
    return taken


def _numbered(name: str, variable: int, scope: Scope) -> str:
    return f"{name}_{scope.numbers[variable]}" if len(scope.numbers) > 1 else name


def _unused(name: str, taken: Container[str]) -> str:
    return next(each for n in count(1) if (each := f"{name}_{n}" if n > 1 else name) not in taken)
