"""Every watchlist, in memory, for matching."""

import logging
import threading
from collections.abc import Mapping
from functools import lru_cache

from roadmesh.access.audience import is_for
from roadmesh.access.caller import Caller
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.watchlists.heads import Heads, folded
from roadmesh.v1.alerts_pb2 import Hit
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists.loaded import NEVER_MS, LoadedList, Page
from roadmesh.watch.lists.rights import check_reads

_FEW_ENTRIES = 20_000
"""So many load in some tens of milliseconds."""

_folded = lru_cache(4096)(folded)
logger = logging.getLogger(__name__)


class Watchlists:
    """One for a process, as of its last `refresh`. Any thread may call it, and matching never waits."""

    def __init__(self, store: Store) -> None:
        self._heads = Heads(store.shelves)
        self._lists: Mapping[str, LoadedList] = {}
        self._stored: Mapping[str, bytes] | None = None
        self._next_expiry_ms = NEVER_MS
        self._refreshing = threading.Lock()
        self.version = 0
        """A refresh raises it if an answer may have changed, by an edit or by an expiry."""

    def refresh(self, wait: bool = False) -> None:
        """One read, where nothing has changed.

        A large change is loaded by another thread, while the lists answer as before. With `wait`, and the
        first time, it returns only when they are up to date.
        """
        wait = wait or self._stored is None
        if not self._refreshing.acquire(blocking=wait):
            return
        loader = None
        try:
            stored = self._heads.stored()
            if not wait and self._entries_to_load(stored) > _FEW_ENTRIES:
                loader = threading.Thread(target=self._load_aside, args=[stored], name="lists", daemon=True)
                loader.start()
            else:
                self._load(stored)
        finally:
            if not (loader and loader.ident):
                self._refreshing.release()

    def holds(self, watchlist: str, key: str, near: bool) -> bool:
        loaded = self._lists.get(_folded(watchlist))
        return loaded is not None and loaded.holds(key, near, now_ms())

    def hits(self, key: str) -> list[tuple[Watchlist, list[Hit]]]:
        """In the lists that alert."""
        found, now = [], now_ms()
        for loaded in self._lists.values():
            alerts = loaded.watchlist.alerts
            if alerts != Watchlist.ALERTS_NONE and (
                hits := loaded.hits(key, alerts == Watchlist.ALERTS_NEAR, now)
            ):
                found.append((loaded.watchlist, hits))
        return found

    def hits_in(self, watchlist: str, key: str, near: bool) -> list[Hit]:
        loaded = self._lists.get(_folded(watchlist))
        return loaded.hits(key, near, now_ms()) if loaded else []

    def check_usable(self, name: str) -> None:
        """For the current caller. Once it returns, `holds` knows the list."""
        check_reads(name, self._heads.get(name))
        self.refresh(wait=True)

    def is_usable_by(self, name: str, who: Caller) -> bool:
        loaded = self._lists.get(_folded(name))
        return loaded is not None and is_for(loaded.watchlist.audience, who)

    def _changed(self, stored: Mapping[str, bytes]) -> list[str]:
        known = self._stored or {}
        return [name for name in stored.keys() | known.keys() if stored.get(name) != known.get(name)]

    def _entries_to_load(self, stored: Mapping[str, bytes]) -> int:
        return sum(
            page.entries
            for name in self._changed(stored)
            for page in WatchlistHead.FromString(stored.get(name, b"")).pages
            if not (name in self._lists and page.id in self._lists[name].pages)
        )

    def _load_aside(self, stored: Mapping[str, bytes]) -> None:
        try:
            self._load(stored)
        except UnavailableError as error:
            logger.warning("A watchlist has changed, and could not be loaded this time: %s", error)
        finally:
            self._refreshing.release()

    def _load(self, stored: Mapping[str, bytes]) -> None:
        lists = dict(self._lists)
        for name in self._changed(stored):
            old = lists.get(name)
            head, pages = self._heads.read(name, Page, known=old.pages if old else {})
            if not head.HasField("watchlist"):
                lists.pop(name, None)
            elif not (old and old.watchlist == head.watchlist and list(old.pages.values()) == pages):
                lists[name] = LoadedList(head, pages, old)
        if lists != self._lists or self._next_expiry_ms <= now_ms():
            now, self._lists = now_ms(), dict(sorted(lists.items()))
            expiries_ms = (page.next_expiry_ms(now) for one in lists.values() for page in one.pages.values())
            self._next_expiry_ms = min(expiries_ms, default=NEVER_MS)
            self.version += 1
        self._stored = stored
