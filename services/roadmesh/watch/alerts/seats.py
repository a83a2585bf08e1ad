"""A subscription holds one of the server's threads for as long as it runs, so there are only so many."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from roadmesh.access.caller import Caller
from roadmesh.domain.errors import UnavailableError

MAX_SUBSCRIBERS = 200
MAX_FOR_ONE_CALLER = 50


class Seats:
    def __init__(self) -> None:
        self._taken = Counter[str]()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, who: Caller) -> Iterator[None]:
        with self._lock:
            if self._taken[who.name] >= MAX_FOR_ONE_CALLER:
                raise UnavailableError(
                    f"you have {MAX_FOR_ONE_CALLER} subscriptions open, which is the limit"
                )
            if self._taken.total() >= MAX_SUBSCRIBERS:
                raise UnavailableError(f"the server has {MAX_SUBSCRIBERS} subscribers, which is its limit")
            self._taken[who.name] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken -= Counter([who.name])
