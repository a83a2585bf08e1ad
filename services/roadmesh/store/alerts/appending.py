"""Appending each alert once, whoever else appends it and wherever a writer dies.

Before a writer takes a slot, it indexes the ids of the slot in front. So every id in the log is in the index
or in the last slot, and a writer that finds an id in neither, and then wins the next slot, is the first.
"""

import math
import random
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts.places import PER_SLOT, crop_place, end_of, index_place
from roadmesh.store.alerts.slots import MAX_BYTES, Slots
from roadmesh.store.shelves import Place
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.stored_alerts_pb2 import AlertSlot

_ATTEMPTS = 1000
# After a lost race. On Cassandra, rivals that retry at once keep undoing each other's rounds.
_YIELD_S = 0.05
_SPARE_S = 60  # The index and the crops are written first, and must outlast the slot.


class Entry(NamedTuple):
    alert: Alert
    crops: Sequence[bytes | None] = ()
    """JPEGs, in the order of its objects."""


class Appender:
    """One for each process. Whichever thread has the turn writes for all that wait, in one slot."""

    def __init__(self) -> None:
        self._waiting: dict[object, Sequence[Entry]] = {}
        self._turn = threading.Lock()

    def append(self, store: Store, slots: Slots, entries: Sequence[Entry]) -> int:
        """Returns the end of the log as it left it, or 0 if another thread did the work."""
        self._waiting[own := object()] = entries
        with self._turn:
            if own not in self._waiting:
                return 0
            jobs = self._waiting.copy()
            try:
                end = _write(store, slots, [entry for job in jobs.values() for entry in job])
            finally:
                del self._waiting[own], jobs[own]
            for job in jobs:
                del self._waiting[job]
            return end


def _write(store: Store, slots: Slots, entries: list[Entry]) -> int:
    end = 0
    for batch in _batches(entries):
        written: set[Place] = set()
        for _ in range(_ATTEMPTS):
            if end := _try(store, slots, batch, written):
                break
            time.sleep(random.uniform(0, _YIELD_S))
        else:
            raise UnavailableError("others keep writing to the log of alerts; try again")
    return end


def _try(store: Store, slots: Slots, batch: list[Entry], written: set[Place]) -> int:
    """0 if another writer took the slot. `written` has the rows that earlier tries have put."""
    number, last = slots.last()
    rows = {index_place(one.id): b"%d" % (number * PER_SLOT + i) for i, one in enumerate(last.alerts)}
    places = [index_place(entry.alert.id) for entry in batch]
    known = rows.keys() | store.shelves.get_many(places)
    new = [entry for entry, place in zip(batch, places, strict=True) if place not in known]
    if not new:
        return end_of(number)
    for alert, crops in new:
        rows |= {crop_place(alert.id, i): jpeg for i, jpeg in enumerate(crops[: len(alert.objects)]) if jpeg}
    if rows := {place: value for place, value in rows.items() if place not in written}:
        store.shelves.put_many(rows, store.retention_s + _SPARE_S)
        written.update(rows)
    slot = AlertSlot(
        alerts=[entry.alert for entry in new],
        expires_ms=now_ms() + math.ceil(store.retention_s * 1000),
        latest_ms=max(last.latest_ms, now_ms(), *(entry.alert.time_ms for entry in new)),
    )
    return end_of(number + 1) if slots.take(number + 1, slot) else 0


def _batches(entries: list[Entry]) -> list[list[Entry]]:
    batches: list[list[Entry]] = []
    ids, room = set(), 0
    for entry in entries:
        if entry.alert.id in ids:
            continue
        ids.add(entry.alert.id)
        size = entry.alert.ByteSize()
        if not batches or size > room or len(batches[-1]) == PER_SLOT - 1:
            batches.append([])
            room = MAX_BYTES
        batches[-1].append(entry)
        room -= size
    return batches
