"""Applies corrections to sightings on their way into the store, with no read for one that has none."""

import json
import threading
from collections.abc import Iterable, Mapping

from roadmesh.store.feedback import PULSES, Ledgers
from roadmesh.store.ledger import Ledger
from roadmesh.store.shelves import Shelves


class Corrected:
    """Knows which sightings had a ledger at the last `refresh`. Any thread may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._pulses: Mapping[str, bytes] = {}
        self._ids: dict[str, set[str]] = {}
        self._all: frozenset[str] = frozenset()
        self._lock = threading.Lock()

    def refresh(self) -> int:
        """One small read, where nothing has changed. The result rises with every correction, from 0."""
        pulses = dict(self._shelves.scan(PULSES))
        with self._lock:
            if changed := [shelf for shelf, pulse in pulses.items() if pulse != self._pulses.get(shelf)]:
                for shelf in changed:
                    self._ids[shelf] = {
                        json.loads(value)["sighting"] for _, value in self._shelves.scan(shelf)
                    }
                self._pulses, self._all = pulses, frozenset().union(*self._ids.values())
        return sum(map(int, pulses.values()))

    def ledgers(self, sighting_ids: Iterable[str]) -> dict[str, Ledger]:
        ids = self._all.intersection(sighting_ids) if self._all else ()
        return Ledgers(self._shelves).get_many(ids) if ids else {}
