"""A partition of a compacted topic, as the latest value of each key."""

import time
from typing import Self

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cursor import Cursor
from roadmesh.runtime.kafka.messages import Assembler

_CATCH_UP_S = 120


class Table:
    """For one thread at a time."""

    def __init__(self, admin: Admin, topic: str, partition: int = 0) -> None:
        self._admin, self._topic, self._partition = admin, topic, partition
        self._cursor = Cursor(admin.cluster, topic, partition)
        self._assembler = Assembler()
        self.values: dict[str, bytes] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cursor.close()

    def follow(self, wait_s: float) -> set[str]:
        """Takes in the next few changes, and returns their keys."""
        messages = list(self._assembler.whole(self._cursor.read(wait_s)))
        for message in messages:
            if message.value is None:
                self.values.pop(message.key, None)
            else:
                self.values[message.key] = message.value
        return {message.key for message in messages}

    def catch_up(self) -> set[str]:
        """Takes in all that was committed before the call, even behind another writer's open transaction."""
        end = self._admin.end_offsets([self._topic], self._partition)[self._topic]
        changed: set[str] = set()
        deadline = time.monotonic() + _CATCH_UP_S
        while self._cursor.position < end:
            if time.monotonic() > deadline:
                raise UnavailableError(f"{self._admin.cluster.name}: {self._topic} could not be read")
            changed |= self.follow(0.05)
        return changed
