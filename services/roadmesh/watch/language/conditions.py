"""From the syntax of WHERE and HAVING to conditions and thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from lark import Token

from roadmesh.watch.language import constants, tree
from roadmesh.watch.language.errors import Fault, Node
from roadmesh.watch.language.limits import MAX_IN_VALUES, MAX_NESTING, MAX_PREMISES
from roadmesh.watch.language.names import AGGREGATES, RELATIONS, Scope, function_of, is_a, is_bare, parts
from roadmesh.watch.language.tree import Aggregate, Attribute, Condition, Operator, Threshold
from roadmesh.watch.observation import KINDS, Kind

_LOGIC = ("any", "all", "negation", "group")
_MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def check_size(conditions: Sequence[Node]) -> None:
    """Before anything recurses over them."""
    waiting, premises = [(node, 0) for node in reversed(conditions)], 0
    while waiting:
        node, depth = waiting.pop()
        if (depth := depth + (node.data in ("negation", "group"))) > MAX_NESTING:
            raise Fault(node, f"parentheses and NOT may be nested up to {MAX_NESTING} deep")
        if node.data in _LOGIC:
            waiting += [(part, depth) for part in reversed(parts(node))]
        elif (premises := premises + 1) > MAX_PREMISES:
            raise Fault(node, f"a query may have up to {MAX_PREMISES} tests; for many values, use IN")


def terms(node: Node) -> Iterator[Node]:
    """Those that must all hold."""
    if node.data in ("all", "group"):
        for part in parts(node):
            yield from terms(part)
    else:
        yield node


def all_of(conditions: Sequence[Condition]) -> Condition:
    flat = tuple(p for c in conditions for p in (c.parts if isinstance(c, tree.And) else (c,)))
    return flat[0] if len(flat) == 1 else tree.And(flat)


def condition(node: Node, scope: Scope) -> Condition:
    match node.data, parts(node):
        case "any", options:
            return tree.Or(tuple(condition(option, scope) for option in options))
        case "all", needs:
            return all_of([condition(need, scope) for need in needs])
        case "group", [inner]:
            return condition(inner, scope)
        case "negation", [inner]:
            return tree.Not(condition(inner, scope))
        case "call", _:
            if (function := function_of(node)) in RELATIONS:
                return scope.relation(node)
            raise Fault(
                node, "SEQ goes in SELECT" if function == "SEQ" else f"compare {function} with a number"
            )
    if total := next(filter(_is_total, parts(node)), None):
        raise Fault(
            total, "join a test of a total to the other conditions by AND, with no OR or NOT around it"
        )
    if node.data == "compare":
        left, sign, right = parts(node)
        if isinstance(left, Token) or (is_bare(left) and is_a("ref", right) and not is_bare(right)):
            return _compare(scope.attribute(right), _MIRRORED[operator(sign)], left, node, scope)
        return _compare(scope.attribute(left), operator(sign), right, node, scope)
    subject, negated, *rest = parts(node)
    if node.data == "near" and isinstance(subject, Token):
        subject, rest = rest[0], [subject]
    premise = _premise(node, scope.attribute(subject), rest, scope)
    return tree.Not(premise) if negated else premise


def listed(attribute: Attribute, name: Token, near: bool, place: Node) -> tree.Listed:
    if attribute.name != "plate":
        raise Fault(place, f"a watchlist holds plates, and this is a {attribute.name}")
    return tree.Listed(attribute, constants.name(name), near)


def tests_a_total(node: Node) -> bool:
    return node.data in ("compare", "between") and any(map(_is_total, parts(node)))


def thresholds(node: Node, scope: Scope, named: Mapping[str, Aggregate]) -> list[Threshold]:
    tests: list[tuple[Operator, Node | Token]]
    match node.data, parts(node):
        case "compare", [Token() as number, sign, total]:
            tests = [(_MIRRORED[operator(sign)], number)]
        case "compare", [total, sign, number]:
            tests = [(operator(sign), number)]
        case "between", [total, None, low, high]:
            tests = [(">=", low), ("<=", high)]
        case _:
            raise Fault(node, "HAVING takes comparisons joined by AND, such as COUNT(Object) >= 5")
    if _is_total(total):
        aggregate = scope.aggregate(total)
    elif is_a("ref", total) and parts(total)[1:] == [None] and parts(total)[0].casefold() in named:
        aggregate = named[parts(total)[0].casefold()]
    else:
        raise Fault(total, "HAVING tests totals, such as COUNT(Object); test an attribute in WHERE")
    return [Threshold(aggregate, sign, constants.number(n, aggregate.function)) for sign, n in tests]


def operator(sign: Token) -> Operator:
    plain = sign.replace(" ", "")
    return cast(Operator, {"<>": "!=", "==": "="}.get(plain, plain))


def _is_total(node: Node) -> bool:
    return is_a("call", node) and function_of(node) in AGGREGATES


def _premise(node: Node, attribute: Attribute, rest: Sequence[Node | Token], scope: Scope) -> Condition:
    name = attribute.name
    match node.data, rest:
        case "among", values:
            if len(values) > MAX_IN_VALUES:
                raise Fault(
                    node, f"IN may have up to {MAX_IN_VALUES:,} values; put more plates on a watchlist"
                )
            return tree.In(attribute, frozenset(constants.constant(value, name) for value in values))
        case "like", [pattern]:
            if KINDS[name] is Kind.NUMBER:
                raise Fault(node, f"LIKE tests text, and {name} is a number")
            return tree.Like(attribute, constants.glob(pattern, name))
        case "between", [low, high]:
            ends = _compare(attribute, ">=", low, node, scope), _compare(attribute, "<=", high, node, scope)
            return tree.And(ends)
        case "near", [other]:
            if name != "plate":
                raise Fault(node, f"NEAR finds a plate within one character of another, and this is a {name}")
            plate = _compare(attribute, "=", other, node, scope).other
            return tree.Near(attribute, cast(Attribute | str, plate))
        case "listed" | "near_listed", [Token() as watchlist]:
            return listed(attribute, watchlist, node.data == "near_listed", node)
    return tree.IsNull(attribute)


def _compare(
    attribute: Attribute, sign: Operator, other: Node | Token, place: Node, scope: Scope
) -> tree.Compare:
    name = attribute.name
    if sign not in ("=", "!=") and KINDS[name] is not Kind.NUMBER:
        raise Fault(place, f"{name} is text, which has no order; use =, !=, IN or LIKE")
    if isinstance(other, Token) or is_bare(other) or _is_unquoted(other, name):
        return tree.Compare(attribute, sign, constants.constant(other, name))
    second = scope.attribute(other)
    if KINDS[second.name] is not KINDS[name]:
        raise Fault(place, f"{name} cannot be compared with {second.name}")
    return tree.Compare(attribute, sign, second)


def _is_unquoted(other: Node, name: str) -> bool:
    """As in `direction = left`, where the word also happens to name an attribute."""
    return KINDS[name] is not Kind.NUMBER and is_a("ref", other) and parts(other)[1:] == [None]
