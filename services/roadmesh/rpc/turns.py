"""For work that takes much memory, or all of the processor."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from grpc import ServicerContext

from roadmesh.domain.errors import UnavailableError

MAX_WAITING = 32
_POLL_S = 0.05


class Turns:
    """So many calls at a time. A call whose deadline passes while it waits does no work."""

    def __init__(self, at_once: int = 1) -> None:
        self._places = threading.Semaphore(MAX_WAITING + at_once)
        self._turn = threading.Semaphore(at_once)

    @contextmanager
    def take(self, context: ServicerContext) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise UnavailableError(f"{MAX_WAITING} calls are waiting already; try again shortly")
        try:
            while context.is_active():
                if self._turn.acquire(timeout=_POLL_S):
                    break
            else:
                raise UnavailableError("the call ended before its turn")
            try:
                yield
            finally:
                self._turn.release()
        finally:
            self._places.release()
