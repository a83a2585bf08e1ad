"""Text and numbers, in the form that an observation has for the attribute they are compared with."""

import math
import re
import unicodedata

from lark import Token

from roadmesh.domain.plates import plate_key
from roadmesh.watch.language.errors import Fault, Node, brief
from roadmesh.watch.language.limits import MAX_TEXT_CHARS
from roadmesh.watch.language.names import parts
from roadmesh.watch.language.pasted import unquoted
from roadmesh.watch.language.tree import Constant
from roadmesh.watch.observation import KINDS, Kind, as_word


def constant(node: Node | Token, attribute: str) -> Constant:
    kind = KINDS[attribute]
    if kind is Kind.NUMBER:
        return number(node, attribute)
    if isinstance(node, Token) and node.type == "NUMBER" and kind is not Kind.WORD:
        return _folded(short(node, str(node)), kind)
    text = _text(node, attribute)
    if kind is Kind.PLATE and re.search("[%*?]", text):
        raise Fault(node, "this plate has a wildcard; use LIKE")
    if not (value := _folded(text, kind)):
        raise Fault(node, f"no {attribute} is empty; to find one that is not known, use IS NULL")
    return value


def number(node: Node | Token, of: str) -> float:
    if not isinstance(node, Token) or node.type != "NUMBER":
        is_text = isinstance(node, Token)
        raise Fault(node, f"{of} is a number, and this is text" if is_text else "expected a number")
    if not math.isfinite(value := float(node)):
        raise Fault(node, "this number is too large")
    return value


def glob(node: Node | Token, attribute: str) -> str:
    """From LIKE's pattern to fnmatch's."""
    kind, text = KINDS[attribute], _text(node, attribute)
    # No plate has * or ?, which are its wildcards in a search.
    wildcards = {"%": "*", "_": "?"} | ({"*": "*", "?": "?"} if kind is Kind.PLATE else {})
    pieces: list[str] = []
    for piece in re.findall(r"\\[%_\\]|[%_*?\\]|[^%_*?\\]+", text):
        if piece not in wildcards:
            literal = _folded(piece[-1] if piece[0] == "\\" else piece, kind)
            pieces += [re.sub(r"[*?[]", r"[\g<0>]", literal)] if literal else []
        elif wildcards[piece] == "?" or pieces[-1:] != ["*"]:
            pieces.append(wildcards[piece])
    if not pieces:
        raise Fault(node, f'no {attribute} is empty; "%" matches any')
    return "".join(pieces)


def name(token: Token) -> str:
    """Of a column or a watchlist."""
    text = short(token, unquoted(token).strip() if token.type == "TEXT" else str(token))
    if not text:
        raise Fault(token, "a name cannot be empty")
    return text


def short(token: Token, text: str) -> str:
    if len(text) > MAX_TEXT_CHARS:
        raise Fault(token, f"a text or name may have up to {MAX_TEXT_CHARS} characters")
    if odd := next((c for c in text if unicodedata.category(c) in ("Cc", "Cs")), None):
        raise Fault(token, f"this text has U+{ord(odd):04X}, which is not a character that can be typed")
    return text


def _text(node: Node | Token, attribute: str) -> str:
    if isinstance(node, Token) and node.type == "TEXT":
        return short(node, unquoted(node).strip())
    if isinstance(node, Token) or parts(node)[1:] == [None]:
        word = brief(node if isinstance(node, Token) else parts(node)[0])
        raise Fault(node, f'{attribute} is text, which goes in quotes: "{word}"')
    raise Fault(node, "expected text in quotes")


def _folded(text: str, kind: Kind) -> str:
    if kind is Kind.WORD:
        return as_word(text) or ""
    return plate_key(text) if kind is Kind.PLATE else text if kind is Kind.NAME else text.casefold()
