"""A long call holds one of the server's threads for as long as it runs, so there are only so many."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from roadmesh.access.caller import Caller
from roadmesh.domain.errors import UnavailableError

MAX_SUBSCRIBERS = 200
MAX_FOR_ONE_CALLER = 50


class Limits(NamedTuple):
    calls: str
    for_one: int
    for_all: int


class Seats:
    def __init__(self, limits: Limits | None = None) -> None:
        """By default those of subscriptions."""
        self._limits = limits
        self._taken = Counter[str]()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, who: Caller) -> Iterator[None]:
        calls, for_one, for_all = self._limits or ("subscriptions", MAX_FOR_ONE_CALLER, MAX_SUBSCRIBERS)
        of_all = f"{calls} open" if self._limits else "subscribers"
        with self._lock:
            if self._taken[who.name] >= for_one:
                raise UnavailableError(f"you have {for_one} {calls} open, which is the limit")
            if self._taken.total() >= for_all:
                raise UnavailableError(f"the server has {for_all} {of_all}, which is its limit")
            self._taken[who.name] += 1
        try:
            yield
        finally:
            with self._lock:
                self._taken -= Counter([who.name])
