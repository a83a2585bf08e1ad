"""A group of stages' hold on one place: the right to write there, and its checkpoints."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack

from roadmesh.runtime.kafka import state
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.table import Table
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.log import Checkpoint

_REWRITE_S = 600


class Owner:
    """It fences the last owner before it reads the checkpoints, so that they can no longer change."""

    def __init__(self, admin: Admin, name: str, topic: str, partition: int) -> None:
        self._topic, self._partition = topic, partition
        self._rewrite_at: dict[str, float] = {}
        self._lock = threading.Lock()
        with ExitStack() as stack:
            self.writer = stack.enter_context(Writer(admin.cluster, name))
            with Table(admin, topic, partition) as table:
                table.catch_up()
            self._saved = table.values
            self.close = stack.pop_all().close

    def checkpoint(self, key: str) -> Checkpoint | None:
        with self._lock:
            return state.load(self._saved, key)

    def commit(self, key: str, checkpoint: Checkpoint, messages: Sequence[Message]) -> None:
        """One thread at a time may commit each key."""
        # The topic expires what is not written again, and a car can stay parked for longer than that.
        whole = time.monotonic() >= self._rewrite_at.get(key, 0)
        changes = state.changes(self._saved, key, checkpoint, whole)
        saving = (Message(self._topic, self._partition, name, value) for name, value in changes.items())
        self.writer.commit([*messages, *saving])
        with self._lock:
            for name, value in changes.items():
                if value is None:
                    del self._saved[name]
                else:
                    self._saved[name] = value
        if checkpoint.finished:
            self._rewrite_at.pop(key, None)
        elif whole:
            self._rewrite_at[key] = time.monotonic() + _REWRITE_S
