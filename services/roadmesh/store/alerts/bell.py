"""Wakes the readers of this process when the log grows."""

import threading
import time
from collections.abc import Callable


class Bell:
    """A writer here rings it. For writers elsewhere, one of the waiting threads polls on behalf of all."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._end = 0
        self._polled_s = float("-inf")

    def ring(self, end: int) -> None:
        with self._changed:
            if end > self._end:
                self._end = end
                self._changed.notify_all()

    def wait(self, position: int, read_end: Callable[[], int], timeout_s: float, poll_s: float) -> bool:
        """Whether the log has grown past the position."""
        deadline_s = time.monotonic() + timeout_s
        while True:
            with self._changed:
                now_s, due_s = time.monotonic(), self._polled_s + poll_s
                if self._end > position:
                    return True
                if now_s < due_s:
                    if now_s >= deadline_s:
                        return False
                    self._changed.wait(min(due_s, deadline_s) - now_s)
                    continue
                self._polled_s = now_s
            self.ring(read_end())
            if time.monotonic() >= deadline_s:
                return self._end > position
