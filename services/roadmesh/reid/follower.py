"""Keeps a process's gallery in step with the stored appearances, and with the version that is in use."""

import logging
import threading
from collections.abc import Callable
from itertools import takewhile

from roadmesh.domain.times import now_ms
from roadmesh.reid.features import Features
from roadmesh.reid.gallery import Gallery
from roadmesh.reid.heads import Heads
from roadmesh.reid.vectors import EXACT_UP_TO
from roadmesh.store import journal
from roadmesh.store.appearances import Appearances
from roadmesh.store.shelves import Shelves

_IDS_AT_ONCE = 2000

logger = logging.getLogger(__name__)


class Follower:
    """A new gallery is built beside the old one, which answers until then. No crop is embedded again."""

    def __init__(self, shelves: Shelves, features: Features) -> None:
        self._features = features
        self._appearances, self._heads = Appearances(shelves), Heads(shelves)
        self._written = journal.Reader(self._appearances.written)
        self._gallery: Gallery | None = None
        self._until_ms = 0
        self._built_for = ""
        self._lock = threading.Lock()

    def is_current(self) -> bool:
        return self._built_for == self._heads.current()

    def needs_building(self) -> bool:
        if (gallery := self._gallery) is None or not self.is_current():
            return True
        missed_notes = now_ms() - self._until_ms > journal.KEEP_S * 1000 - journal.LATE_MS
        # Its cells were drawn for fewer vectors, or for ones that have since expired.
        return missed_notes or gallery.added > max(gallery.built_with, EXACT_UP_TO)

    def build(self, for_one_search: bool = False, stopped: Callable[[], bool] = bool) -> None:
        """For one thread."""
        began_ms, current = now_ms(), self._heads.current()
        version, head = self._heads.in_use(self._features.identity, self._features.size)
        if version != current:
            logger.warning("Version %s was not trained on this reid.model, so %s is used", current, version)
        expected = 0 if for_one_search else self._appearances.about_how_many()
        parts = takewhile(lambda _: not stopped(), self._appearances.in_parts())
        gallery = Gallery(version, head, parts, expected)
        if not stopped():
            with self._lock:
                self._gallery, self._until_ms, self._built_for = gallery, began_ms, current
                self._written = journal.Reader(self._appearances.written)

    def latest(self) -> Gallery | None:
        """With all that has been written so far. None until the first is built."""
        with self._lock:
            if (gallery := self._gallery) is not None:
                until_ms = now_ms() + 1
                for _, ids in self._written.news(self._until_ms, until_ms, _IDS_AT_ONCE):
                    found = self._appearances.get_many(ids)
                    gallery.put(found)
                    gallery.remove(ids - found.keys())
                self._until_ms = until_ms
                gallery.expire()
            return gallery
