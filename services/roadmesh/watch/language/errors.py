"""Faults in a query, and how their place is shown."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from lark import Token, Tree

from roadmesh.domain.errors import InputError

Node = Tree[Token]
_AROUND_CHARS = 45


class QueryError(InputError):
    """Its message may quote the query, and so a plate: keep it out of logs."""


class Fault(Exception):
    """Raised where the query's text is not at hand."""

    def __init__(self, place: Node | Token | int, reason: str) -> None:
        self.reason = reason
        if isinstance(place, int):
            self.start, self.end = place, place + 1
        else:
            span = place.meta if isinstance(place, Tree) else place
            self.start, self.end = span.start_pos or 0, span.end_pos or 0

    def shown_in(self, text: str) -> QueryError:
        *earlier, before = text[: self.start].split("\n")
        after = text[self.start :].partition("\n")[0]
        head = before if len(before) <= 2 * _AROUND_CHARS else "…" + before[-_AROUND_CHARS:]
        tail = after if len(after) <= _AROUND_CHARS else after[:_AROUND_CHARS] + "…"
        marks = "^" * max(_width(tail[: self.end - self.start]), 1)
        return QueryError(
            f"line {len(earlier) + 1}, column {len(before) + 1} of the query: {_printable(self.reason)}\n"
            f"  {_printable(head + tail)}\n  {' ' * _width(head)}{marks}"
        )


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {name.casefold(): name for name in known}
    found = difflib.get_close_matches(word.casefold()[:50], spellings, 1, cutoff)
    return spellings[found[0]] if found else None


def suggestion(word: str, known: Iterable[str]) -> str:
    return f"; did you mean {found}?" if (found := nearest(word, known)) else "."


def one_of(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else words[0]


def brief(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum((unicodedata.east_asian_width(c) in "WF") + (not unicodedata.combining(c)) for c in text)
