"""Threads that stop together, and the bounded queues between them."""

import math
import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")
POLL_S = 0.05
_STOP_POLL_S = 0.25
"""For a wait that ends at once unless it is stopped. A quiet camera has a dozen threads in one."""


class StoppedError(Exception):
    """Another thread has failed, or the user has interrupted."""


class Stop(threading.Event):
    """It counts as set when its parent is, and setting it leaves the parent alone."""

    def __init__(self, parent: threading.Event | None = None) -> None:
        super().__init__()
        self._parent = parent

    def is_set(self) -> bool:
        return super().is_set() or (self._parent is not None and self._parent.is_set())

    def wait(self, timeout: float | None = None) -> bool:
        end = math.inf if timeout is None else time.monotonic() + timeout
        while not self.is_set() and (left := end - time.monotonic()) > 0:
            super().wait(min(left, _STOP_POLL_S))
        return self.is_set()


class Channel(Generic[T]):
    """`put` waits while it is full, which is what slows a quick stage down to a slow one."""

    def __init__(self, size: int, stop: threading.Event) -> None:
        self._queue: queue.Queue[T] = queue.Queue(size)
        self._stop = stop

    def put(self, item: T) -> None:
        while not self._stop.is_set():
            with suppress(queue.Full):
                return self._queue.put(item, timeout=POLL_S)
        raise StoppedError

    def get(self) -> T:
        while not self._stop.is_set():
            with suppress(queue.Empty):
                return self._queue.get(timeout=_STOP_POLL_S)
        raise StoppedError


def run_together(tasks: Sequence[Callable[[], None]], stop: threading.Event) -> None:
    """Waits for all. The first failure sets `stop`, and is raised once the others have ended."""
    with ThreadPoolExecutor(max(len(tasks), 1), "roadmesh") as pool:
        try:
            done, _ = wait([pool.submit(task) for task in tasks], return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for future in sorted(done, key=lambda future: isinstance(future.exception(), StoppedError)):
        future.result()
