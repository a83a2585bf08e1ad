"""Keeps hundreds of readers from spending their time on handing over the interpreter's lock.

PyAV lets go of it about ten times for each packet. Each time a waiting reader wakes on another core and takes
it. On one core, and with no right to interrupt each other, they mostly finish a packet in one go.
"""

import os
import random
import sys
import threading
from collections.abc import Collection
from contextlib import suppress

CROWD = 100


class Crowd:
    def __init__(self) -> None:
        self._gathered: set[threading.Thread] = set()
        # At random, because the processes of several containers cannot agree on who takes which.
        self._core = {random.choice(list(os.sched_getaffinity(0)))} if sys.platform == "linux" else set()

    def gather(self, readers: Collection[threading.Thread]) -> None:
        """Does nothing to a few, for which a busy core would cost more than it saves."""
        if sys.platform == "linux" and len(readers) > CROWD:
            for reader in set(readers) - self._gathered:
                if reader.is_alive() and reader.native_id:
                    with suppress(OSError):  # A sandbox may forbid it.
                        os.sched_setaffinity(reader.native_id, self._core)
                        os.sched_setscheduler(reader.native_id, os.SCHED_BATCH, os.sched_param(0))
            self._gathered = set(readers)
