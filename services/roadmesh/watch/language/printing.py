"""Conditions as text that parses to the same meaning."""

import re

from roadmesh.watch.language import tree
from roadmesh.watch.language.pasted import quoted
from roadmesh.watch.language.tree import Attribute, Condition, Constant

_LIKE = {"*": "%", "?": "_", "%": r"\%", "_": r"\_", "\\": "\\\\"}


def text_of(condition: Condition, *, numbered: bool = False) -> str:
    """Objects have numbers if asked, or if it reads any but the first."""
    return _text(condition, numbered or any(attribute.variable for attribute in tree.attributes(condition)))


def _text(condition: Condition, numbered: bool) -> str:
    def operand(value: Attribute | Constant) -> str:
        if isinstance(value, Attribute):
            return f"Object[{value.variable + 1}].{value.name}" if numbered else f"Object.{value.name}"
        return quoted(value) if isinstance(value, str) else repr(value).removesuffix(".0")

    def inner(part: Condition) -> str:
        text = _text(part, numbered)
        return f"({text})" if isinstance(part, tree.And | tree.Or) else text

    match condition:
        case tree.And(parts):
            return " AND ".join(map(inner, parts)) or "any"
        case tree.Or(parts):
            return " OR ".join(map(inner, parts)) or "none"
        case tree.Not(part):
            return f"NOT {inner(part)}"
        case tree.Compare(_, operator, other):
            test = f"{operator} {operand(other)}"
        case tree.In(_, values):
            test = f"IN ({', '.join(map(operand, sorted(values)))})"
        case tree.Like(_, pattern):
            test = "LIKE " + quoted(re.sub(r"\[(.)\]|[*?%_\\]", lambda m: m[1] or _LIKE[m[0]], pattern))
        case tree.Near(_, plate):
            test = f"NEAR {operand(plate)}"
        case tree.Listed(_, watchlist, near):
            test = f"{'NEAR' if near else 'IN'} WATCHLIST {quoted(watchlist)}"
        case tree.IsNull():
            test = "IS NULL"
    return f"{operand(condition.attribute)} {test}"
