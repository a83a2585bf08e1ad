"""Wakes the readers of this process when the log grows."""

import threading
import time
from collections.abc import Callable


class Bell:
    """A writer here rings it. For writers elsewhere, one of the waiting threads polls on behalf of all."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._end = 0
        self._polls_s: set[float] = set()

    def ring(self, end: int) -> None:
        with self._changed:
            if end > self._end:
                self._end = end
                self._changed.notify_all()

    def wait(self, position: int, read_end: Callable[[], int], timeout_s: float, poll_s: float) -> bool:
        """Whether the log has grown past the position."""
        deadline_s = time.monotonic() + timeout_s

        def has_grown() -> bool:
            return self._end > position

        def is_unpolled() -> bool:
            return all(other_s > poll_s for other_s in self._polls_s)

        with self._changed:
            self._changed.wait_for(lambda: has_grown() or is_unpolled(), timeout_s)
            if has_grown() or not is_unpolled():
                return has_grown()
            self._polls_s.add(poll_s)
        try:
            while True:
                self.ring(read_end())
                left_s = deadline_s - time.monotonic()
                with self._changed:
                    if self._changed.wait_for(has_grown, min(poll_s, left_s)) or left_s <= poll_s:
                        return has_grown()
        finally:
            with self._changed:
                self._polls_s.remove(poll_s)
                self._changed.notify_all()
