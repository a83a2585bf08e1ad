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

    def __init__(self) -> None:
        self._first = secrets.randbits(62)
        self._rows: Counter[int] = Counter()
        self._lock = threading.Lock()

    def take(self, *group: object) -> int:
        """The shard for one more row of this group."""
        counter = hash(group) % _COUNTERS
        with self._lock:
            self._rows[counter] += 1
            return self._first + (self._rows[counter] - 1) // PARTITION_ROWS
