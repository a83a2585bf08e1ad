"""An answer that is read as it arrives."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from roadmesh.query.exports.tables import TABLES, Row
from roadmesh.v1 import query_pb2 as pb

CUT_SHORT = "There are more results than these. Narrow the search, or raise its limit."
_COUNTS = ("vehicles", "identified", "unidentified", "level")


class Answer:
    """Making one waits for the first message, so a refusal comes before any output."""

    def __init__(self, question: str, responses: Iterable[Any]) -> None:
        remaining = iter(responses)
        first = next(remaining)
        self.question = question
        self.columns = TABLES[question].columns
        self.coverage: pb.Coverage = first.coverage
        self.more = False
        """Once the rows are read: a limit cut them short."""
        self._responses = chain([first], remaining)

    def rows(self) -> Iterator[Row]:
        for response in self._responses:
            self.more = getattr(response, "more", False)
            yield from TABLES[self.question].rows(response)


def without_false_zeros(row: Row) -> Row:
    """Where nothing was watching, there is no count to add up or draw."""
    return row | {name: None for name in _COUNTS if name in row} if row.get("no_data") else row
