"""The answer to a search, as it arrives."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from roadmesh.client import convert
from roadmesh.client.values import Coverage

_T = TypeVar("_T")


class Results(Iterator[_T]):
    """The call is made when the first result, or the coverage, is asked for."""

    def __init__(self, pages: Iterator[Any], items_of: Callable[[Any], Iterable[_T]]) -> None:
        self.more = False
        """Once all are read: a limit cut them short."""
        self._pages = pages
        self._items_of = items_of

    def __next__(self) -> _T:
        return next(self._items)

    @property
    def coverage(self) -> Coverage:
        """What the search could not see."""
        return convert.coverage(self._first.coverage)

    @cached_property
    def _first(self) -> Any:
        return next(self._pages)

    @cached_property
    def _items(self) -> Iterator[_T]:
        for page in chain([self._first], self._pages):
            self.more = getattr(page, "more", False)
            yield from self._items_of(page)
