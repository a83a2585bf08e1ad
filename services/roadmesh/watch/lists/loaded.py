"""One list in memory. It is kept in arrays, since an object for each entry would take ten times the room."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from roadmesh.store.watchlists.pages import MAX_KEY_CHARS
from roadmesh.v1.alerts_pb2 import Hit
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead, WatchlistPage
from roadmesh.watch.lists.sieve import CLASSES, Sieve, hashes_of

NEVER_MS = 2**63 - 1


class _Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = array("I", accumulate([len(line) + 1 for line in text.split("\n")], initial=0))

    def __getitem__(self, number: int) -> str:
        return self._text[self._starts[number] : self._starts[number + 1] - 1]


class Page:
    def __init__(self, stored: bytes) -> None:
        page = WatchlistPage.FromString(stored)
        self.hashes, self.characters = hashes_of(page.keys.split("\n")), set(page.keys) - {"\n"}
        self._keys = np.array(page.keys.encode().split(b"\n"))
        self._plates, self._owners, self._reasons = map(_Lines, (page.plates, page.owners, page.reasons))
        self._owner_of, self._reason_of = array("H", page.owner_numbers), array("H", page.reason_numbers)
        self._expiries_ms = array("q", page.expires_ms)
        self._next_expiry_ms = 0

    def rows(self, key: str, now_ms: int) -> Iterator[int]:
        """Those of the plate's entries that have not expired."""
        keys, encoded = self._keys, key.encode()
        row = int(keys.searchsorted(encoded))
        while row < len(keys) and keys.item(row) == encoded:
            if self._expiries_ms[row] > now_ms:
                yield row
            row += 1

    def hit(self, watchlist: str, key: str, row: int, near: bool) -> Hit:
        return Hit(
            watchlist=watchlist,
            plate=self._plates[row] or key,
            owner=self._owners[self._owner_of[row]],
            reason=self._reasons[self._reason_of[row]],
            expires_ms=self._expiries_ms[row],
            near=near,
        )

    def next_expiry_ms(self, now_ms: int) -> int:
        if self._next_expiry_ms <= now_ms:
            expiries_ms = np.frombuffer(self._expiries_ms, np.int64)
            self._next_expiry_ms = int(expiries_ms.min(where=expiries_ms > now_ms, initial=NEVER_MS))
        return self._next_expiry_ms


class LoadedList:
    """As of one head. It shares the unchanged pages, and the sieve, with the one before it."""

    def __init__(self, head: WatchlistHead, pages: Sequence[Page], before: "LoadedList | None") -> None:
        self.watchlist = head.watchlist
        self.pages = {listed.id: page for listed, page in zip(head.pages, pages, strict=True)}
        self._pages, self._firsts = pages, [listed.first for listed in head.pages]
        self._characters = defaultdict(list)
        for character in set[str]().union(*(page.characters for page in pages)):
            self._characters[ord(character) % CLASSES].append(character)
        entries = self.watchlist.entries
        new = [page for id, page in self.pages.items() if not (before and id in before.pages)]
        # Nothing leaves a sieve, so it is made afresh before stale keys can fill it.
        self._added: int = sum(len(page.hashes) for page in new) + (before._added if before else 0)
        if before and entries <= before._sieve.capacity and self._added <= 2 * entries:
            self._sieve: Sieve = before._sieve
        else:
            self._sieve, self._added, new = Sieve(entries), entries, list(pages)
        for page in new:
            self._sieve.add(page.hashes)

    def holds(self, key: str, near: bool, now_ms: int) -> bool:
        return any(self._found(key, near, now_ms))

    def hits(self, key: str, near: bool, now_ms: int) -> list[Hit]:
        """The exact ones first."""
        name, found = self.watchlist.name, self._found(key, near, now_ms)
        return [page.hit(name, listed, row, listed != key) for listed, page, row in found]

    def _found(self, key: str, near: bool, now_ms: int) -> Iterator[tuple[str, Page, int]]:
        for listed in self._candidates(key, near):
            if after := bisect_right(self._firsts, listed):
                page = self._pages[after - 1]
                for row in page.rows(listed, now_ms):
                    yield listed, page, row

    def _candidates(self, key: str, near: bool) -> list[str]:
        if not 0 < len(key) <= MAX_KEY_CHARS + 1:
            return []
        if not near:
            return [key] if self._sieve.may_hold(key) else []
        keys = set()
        for places, new_class in self._sieve.slips(key):
            for new in self._characters.get(new_class, ()) if -1 in places else " ":
                keys.add("".join(map((key + new).__getitem__, places)))
        return [key, *sorted(keys - {key})] if key in keys else sorted(keys)
