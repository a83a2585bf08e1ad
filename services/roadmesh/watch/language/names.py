"""What the names in a query stand for: objects, attributes and functions."""

from collections.abc import Iterable
from typing import Any, Literal, cast

from lark import Token, Tree

from roadmesh.watch.language.errors import Fault, Node, brief, nearest, one_of, suggestion
from roadmesh.watch.language.limits import MAX_OBJECTS
from roadmesh.watch.language.tree import Aggregate, Attribute, Compare, Operator
from roadmesh.watch.observation import KINDS, Kind

_SPELLINGS = {
    "id": "track track_id",
    "label": "objectname class type",
    "color": "colour",
    "confidence": "score",
    "plate": "license_plate licence_plate",
    "zone": "zones",
    "box": "bbox",
    "xmin": "x left x1",
    "ymin": "y top y1",
    "xmax": "right x2",
    "ymax": "bottom y2",
    "width": "w",
    "height": "h",
    "center_x": "centre_x cx",
    "center_y": "centre_y cy",
}
ATTRIBUTES = {
    spelling: name for name in (*KINDS, "box") for spelling in (name, *_SPELLINGS.get(name, "").split())
}
OF_BOX = tuple(name for name, kind in KINDS.items() if kind is Kind.NUMBER and name != "confidence")
RELATIONS: dict[str, tuple[str, Operator]] = {
    "LEFT": ("center_x", "<"),
    "RIGHT": ("center_x", ">"),
    "ABOVE": ("center_y", "<"),
    "BELOW": ("center_y", ">"),
}
AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX")
_FUNCTIONS = (*RELATIONS, "SEQ", *AGGREGATES)


def parts(node: Node) -> list[Any]:
    """The grammar says what each is."""
    return node.children


def is_a(rule: str, node: object) -> bool:
    return isinstance(node, Tree) and node.data == rule


def function_of(call: Node) -> str:
    name: Token = parts(call)[0]
    if name.upper() not in _FUNCTIONS:
        raise Fault(
            name,
            f"there is no function {brief(name)}{suggestion(name, _FUNCTIONS)} Use {one_of(_FUNCTIONS)}",
        )
    return name.upper()


def is_object(node: Node | Token) -> bool:
    """`Object` or `Object[2]`, with no attribute."""
    if isinstance(node, Token) or node.data != "ref":
        return False
    word, _, *path = parts(node)
    return word.casefold() == "object" and not path


def is_bare(node: Node | Token) -> bool:
    """One word, which is neither an object nor an attribute."""
    if isinstance(node, Token) or node.data != "ref":
        return False
    word, number, *path = parts(node)
    return number is None and not path and word.casefold() not in ("object", *ATTRIBUTES)


class Scope:
    """A query's objects. They are those that its SELECT names, in the order of their numbers."""

    def __init__(self, head: Node, on_sightings: bool) -> None:
        self.on_sightings = on_sightings
        self.numbers = sorted({_number(ref) or 1 for ref in head.find_data("ref")}) or [1]

    def variable(self, ref: Node) -> int:
        word, number, *path = parts(ref)
        if word.casefold() != "object" and (number or (path and ATTRIBUTES.get(word.casefold()) != "box")):
            raise Fault(word, f"expected Object, but found {brief(word)!r}")
        if number is None and len(self.numbers) > 1:
            example = ".".join(["Object[1]", *([] if word.casefold() == "object" else [word]), *path])
            raise Fault(ref, f"this query has several objects, so say which, as in {brief(example)}")
        if number and _number(ref) not in self.numbers:
            raise Fault(ref, f"Object[{number}] is not in SELECT; name every object there")
        return self.numbers.index(_number(ref) or 1) if number else 0

    def attribute(self, ref: Node | Token, *, or_box: bool = False) -> Attribute:
        if isinstance(ref, Token) or ref.data != "ref" or is_object(ref):
            raise Fault(ref, "expected an attribute such as Object.label")
        word, _, *path = parts(ref)
        if is_bare(ref) and nearest(word, ["Object"]):
            raise Fault(word, f"expected Object, but found {brief(word)!r}")
        variable = self.variable(ref)
        first, *rest = path if word.casefold() == "object" else [word, *path]
        name = _named(first, ATTRIBUTES)
        if name == "box" and rest:
            name = _named(
                rest.pop(0), [spelling for spelling in ATTRIBUTES if ATTRIBUTES[spelling] in OF_BOX]
            )
        if rest:
            raise Fault(rest[0], f"{name} has no parts")
        if self.on_sightings and name in ("zone", "box", *OF_BOX):
            raise Fault(ref, f"a sighting has no {'zone' if name == 'zone' else 'box'}; use FROM Data_stream")
        if name == "box" and not or_box:
            raise Fault(ref, f"a box is four numbers; use one of its parts: {one_of(OF_BOX)}")
        return Attribute(variable, name)

    def objects(self, call: Node, most: int) -> list[int]:
        name, distinct, *arguments = parts(call)
        if distinct or not 2 <= len(arguments) <= most or not all(map(is_object, arguments)):
            count = "two" if most == 2 else f"2 to {most}"
            raise Fault(
                call, f"{name.upper()} takes {count} objects, as in {name.upper()}(Object[1], Object[2])"
            )
        variables = [self.variable(argument) for argument in arguments]
        if len(set(variables)) < len(variables):
            raise Fault(call, f"{name.upper()} takes different objects, such as Object[1] and Object[2]")
        return variables

    def relation(self, call: Node) -> Compare:
        if self.on_sightings:
            raise Fault(call, "a sighting has no box, so no place in a picture; use FROM Data_stream")
        name, operator = RELATIONS[function_of(call)]
        first, second = self.objects(call, 2)
        return Compare(Attribute(first, name), operator, Attribute(second, name))

    def aggregate(self, call: Node) -> Aggregate:
        function = cast(Literal["COUNT", "SUM", "AVG", "MIN", "MAX"], function_of(call))
        _, distinct, argument, *more = parts(call)
        if len(self.numbers) > 1:
            raise Fault(call, f"{function} works in a query with one object, and this has several")
        if more:
            raise Fault(more[0], f"{function} takes one attribute")
        if function == "COUNT" and is_object(argument):
            return Aggregate(function, Attribute(self.variable(argument), "id"), distinct=True)
        if function == "COUNT" and isinstance(argument, Token) and not distinct:
            return Aggregate(function, None)
        attribute = self.attribute(argument)
        if function != "COUNT" and KINDS[attribute.name] is not Kind.NUMBER:
            raise Fault(argument, f"{function} takes a number, and {attribute.name} is text")
        return Aggregate(function, attribute, distinct=bool(distinct))


def _number(ref: Node) -> int | None:
    number: Token | None = parts(ref)[1]
    if number is not None and number not in map(str, range(1, MAX_OBJECTS + 1)):
        raise Fault(ref, f"a query may have up to {MAX_OBJECTS} objects: Object[1] to Object[{MAX_OBJECTS}]")
    return int(number) if number else None


def _named(word: Token, spellings: Iterable[str]) -> str:
    if word.casefold() in (spellings := list(spellings)):
        return ATTRIBUTES[word.casefold()]
    names = list(dict.fromkeys(ATTRIBUTES[spelling] for spelling in spellings))
    # A slip is likelier in a main name than in a short spelling that it happens to resemble.
    meant = nearest(word, names) or nearest(word, spellings) or nearest(word, names, cutoff=0)
    raise Fault(word, f"there is no attribute {brief(word)}; did you mean {meant}? Use {one_of(names)}")
