"""A value from the store, for callers that must have the present one and for callers that must not wait."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from roadmesh.domain.errors import UnavailableError

MAX_AGE_S = 2.0
_WAIT_S = 1.0

_T = TypeVar("_T")


class Latest(Generic[_T]):
    """Any thread may call it. `read` is given the last value, to tell whether anything has changed."""

    def __init__(self, read: Callable[[_T | None], _T]) -> None:
        self._read = read
        self._value: _T | None = None
        self._asked_s = float("-inf")
        self._is_outdated = False
        self._lock = threading.Lock()
        self._reader: threading.Thread | None = None
        self.is_down = False
        """The last read failed, or is slow."""

    def fresh(self) -> _T:
        asked_s = time.monotonic()
        try:
            value = self._read(self._value)
        except UnavailableError:
            self.is_down = True
            raise
        with self._lock:
            if asked_s >= self._asked_s:  # A slow read must not bring back a revoked key.
                self._value, self._asked_s, self.is_down = value, asked_s, False
        return value

    def known(self, max_age_s: float = MAX_AGE_S) -> _T:
        """No older than that while the store answers, and otherwise the last that was read."""
        if self._is_outdated or time.monotonic() - self._asked_s >= max_age_s:
            with self._lock:
                if not (self._reader and self._reader.is_alive()):
                    self._is_outdated = False
                    self._reader = threading.Thread(target=self.refresh, name="access", daemon=True)
                    self._reader.start()
                reader = self._reader
            if self._value is None and self.is_down:
                raise UnavailableError(
                    "the store, which holds the users and grants, has not been reached yet"
                )
            if self._value is not None and not self.is_down:
                reader.join(_WAIT_S)
                self.is_down |= reader.is_alive()
        return self.fresh() if self._value is None else self._value

    def outdate(self) -> None:
        """After a change by this process, which its next caller expects to find."""
        self._is_outdated = True

    def refresh(self) -> None:
        """Call it often, so that an outage finds a recent value."""
        with suppress(UnavailableError):
            self.fresh()
