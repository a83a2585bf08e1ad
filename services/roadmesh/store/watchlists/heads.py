"""Reading the lists, and swapping their heads."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import TypeVar

from roadmesh.domain.errors import UnavailableError
from roadmesh.store.audiences import names_user, strike_user
from roadmesh.store.shelves import Shelves, change
from roadmesh.store.watchlists.pages import Entry, unpacked
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead as Head
from roadmesh.v1.watchlists_pb2 import Watchlist

MAX_NAME_CHARS = 64
_HEADS = "watchlists"
_PAGE = "page"
_ATTEMPTS = 100
_FIRST = attrgetter("first")

_T = TypeVar("_T")


class Heads:
    """Any thread or process may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def stored(self) -> dict[str, bytes]:
        """Every head, by folded name."""
        return dict(self._shelves.scan(_HEADS))

    def all(self) -> list[Watchlist]:
        heads = map(Head.FromString, self.stored().values())
        return [head.watchlist for head in heads if head.HasField("watchlist")]

    def get(self, name: str) -> Head:
        """It has no `watchlist` if there is none."""
        is_name = 0 < len(key := folded(name)) <= MAX_NAME_CHARS
        return Head.FromString((is_name and self._shelves.get(_HEADS, key)) or b"")

    def change(self, name: str, edit: Callable[[Head], object]) -> Head:
        """`edit` may run again."""

        def edited(stored: bytes | None) -> bytes | None:
            edit(head := Head.FromString(stored or b""))
            return head.SerializeToString(deterministic=True) or None

        return Head.FromString(change(self._shelves, _HEADS, folded(name), edited) or b"")

    def read(
        self,
        name: str,
        parse: Callable[[bytes], _T],
        choose: Callable[[Head], Sequence[Head.Page]] = attrgetter("pages"),
        known: Mapping[str, _T] = {},
    ) -> tuple[Head, list[_T]]:
        """A head and the chosen pages of it, as they were at one moment. `known` pages are not read again."""
        pages = dict(known)
        for _ in range(_ATTEMPTS):
            head = self.get(name)
            ids = [page.id for page in choose(head)]
            for id in ids:
                if id not in pages:
                    if (stored := self.page(id)) is None:  # The list has changed meanwhile.
                        break
                    pages[id] = parse(stored)
            else:
                return head, [pages[id] for id in ids]
        raise UnavailableError(f"the watchlist {name!r} keeps changing, or has lost a page; try again")

    def entries(self, name: str, keys: Collection[str] | None = None) -> Iterator[Entry]:
        """All of them, or these plates', in order and expired or not. It holds one page at a time."""
        for key in sorted(keys or ()):
            _, pages = self.read(name, unpacked, partial(_page_with, key))
            yield from (entry for page in pages for entry in page if entry.key == key)
        start = ""
        while keys is None:
            head, pages = self.read(name, unpacked, partial(_page_with, start, or_first=True))
            yield from (entry for page in pages for entry in page if entry.key >= start)
            later = max(bisect_right(head.pages, start, key=_FIRST), 1)
            if later >= len(head.pages):
                return
            start = head.pages[later].first

    def of_plate(self, key: str) -> Iterator[tuple[Watchlist, Entry]]:
        """In every list, expired or not."""
        for name in self.stored():
            head, pages = self.read(name, unpacked, partial(_page_with, key))
            yield from ((head.watchlist, entry) for page in pages for entry in page if entry.key == key)

    def forget_user(self, user: str) -> None:
        """Their lists pass to the admins, and a later user of that name gets nothing."""
        for watchlist in self.all():
            if names_user(watchlist.audience, user):
                self.change(watchlist.name, lambda head: strike_user(head.watchlist.audience, user))

    def page(self, id: str) -> bytes | None:
        return self._shelves.get(_shelf(id), _PAGE)

    def put_page(self, id: str, stored: bytes) -> None:
        self._shelves.put(_shelf(id), {_PAGE: stored})

    def delete_page(self, id: str) -> None:
        self._shelves.delete(_shelf(id), [_PAGE])


def folded(name: str) -> str:
    """Names that fold alike are one list's."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _page_with(key: str, head: Head, or_first: bool = False) -> Sequence[Head.Page]:
    """The one that would have this plate, if any."""
    after = max(bisect_right(head.pages, key, key=_FIRST), or_first)
    return head.pages[after - 1 : after] if after else []


def _shelf(page_id: str) -> str:
    """One for each page, so that no partition grows or gathers tombstones."""
    return f"watchlist.{page_id}"
