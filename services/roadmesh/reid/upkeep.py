"""Who makes the vectors, and when: a service all the time, and a command before its one search."""

import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from prometheus_client import Gauge

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.reid.embedder import Embedder
from roadmesh.reid.features import Features
from roadmesh.reid.follower import Follower
from roadmesh.reid.gallery import Gallery
from roadmesh.store import Store

_WAIT_S, _LOAD_WAIT_S, _POLL_S = 8.0, 45.0, 0.1
_REPORT_S = 10.0
_VECTORS = Gauge("roadmesh_reid_vectors", "Sightings in this replica's index of appearances.")

logger = logging.getLogger(__name__)


class Ready(NamedTuple):
    gallery: Gallery
    catching_up: bool


class OnDemand:
    """For a command."""

    def __init__(self, store: Store, config: Config, features: Features) -> None:
        self.features = features
        self._store = store
        self._embedder, self._follower = Embedder(store, config, features), Follower(store.shelves, features)

    def ready(self) -> Ready:
        asked_ms, embedded, report_s = now_ms(), 0, time.monotonic() + _REPORT_S
        if self._store.exists and not self._embedder.is_paused:
            for batch in self._embedder.work():
                embedded += batch
                if time.monotonic() > report_s:
                    report_s = time.monotonic() + _REPORT_S
                    logger.info("Made the vectors of %s so far. They are kept.", counted(embedded))
                if self._embedder.is_paused:
                    break
        if self._follower.needs_building():
            self._follower.build(for_one_search=True)
        gallery = self._follower.latest()
        assert gallery is not None
        return Ready(gallery, self._store.exists and self._embedder.is_behind(asked_ms))


class Continuous:
    """For a service, which calls `embed` and `follow` again and again, each from a thread of its own."""

    def __init__(self, store: Store, config: Config, features: Features, stop: threading.Event) -> None:
        self.features = features
        self._stop = stop
        self._embedder, self._follower = Embedder(store, config, features), Follower(store.shelves, features)
        self._is_wanted = bool(config.reid.enabled)

    def embed(self, has_turn: Callable[[], bool]) -> None:
        """One replica at a time has the turn. Two would only do the same work."""

        def may_work() -> bool:
            return not self._stop.is_set() and not self._embedder.is_paused and has_turn()

        if self._is_wanted and may_work():
            for _ in self._embedder.work():
                if not may_work():
                    return

    def follow(self) -> None:
        if self._is_wanted:
            if self._follower.needs_building():
                self._follower.build(stopped=self._stop.is_set)
            _VECTORS.set(len(self._follower.latest() or ()))

    def ready(self) -> Ready:
        """Waits a few seconds for what was stored, or promoted, before the call."""
        self._is_wanted = True
        asked_ms, began_s = now_ms(), time.monotonic()
        while True:
            is_behind, is_current = self._embedder.is_behind(asked_ms), self._follower.is_current()
            gallery, waited_s = self._follower.latest(), time.monotonic() - began_s
            if gallery is not None and ((is_current and not is_behind) or waited_s > _WAIT_S):
                return Ready(gallery, is_behind)
            if waited_s > _LOAD_WAIT_S or self._stop.wait(_POLL_S):
                raise UnavailableError("the index of appearances is still being loaded; try again shortly")
