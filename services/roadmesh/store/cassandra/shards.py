"""Bounds on partitions, with no reads and no agreement between writers."""

import secrets
import threading
from collections import Counter

PARTITION_ROWS = 10_000
_COUNTERS = 1 << 16


class Shards:
    """A writer numbers its shards from its own random start, so it alone adds to them and can count rows.

    Groups share a fixed number of counters. Sharing one only makes a shard end early.
    """

    def __init__(self, times_usual: int = 1) -> None:
        self._times_usual = times_usual
        self._first = secrets.randbits(62)
        self._rows: Counter[int] = Counter()
        self._lock = threading.Lock()

    def take(self, *group: object, rows: int = 1) -> int:
        """The shard for these further rows of this group."""
        counter, most = hash(group) % _COUNTERS, PARTITION_ROWS * self._times_usual
        with self._lock:
            shard = (self._rows[counter] + rows - 1) // most
            self._rows[counter] = max(self._rows[counter], shard * most) + rows
            return self._first + shard
