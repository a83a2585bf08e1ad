"""Picks one of several processes for a job."""

import secrets
import time
from contextlib import suppress

from roadmesh.domain.errors import UnavailableError
from roadmesh.store.shelves import Shelves

RENEW_S, LAPSE_S = 1.5, 6.0
_SHELF = "leases/1"


class Lease:
    """The holder keeps changing a value. Another takes over once it stands still: no clocks are compared.

    A holder that was frozen may act once more before it notices.
    """

    def __init__(self, shelves: Shelves, job: str) -> None:
        self._shelves, self._job = shelves, job
        self._own = secrets.token_bytes(12)
        self._seen: bytes | None = None
        self._seen_s = 0.0

    def hold(self) -> bool:
        """Takes or renews it if it can. Call it more often than RENEW_S."""
        if (value := self._shelves.get(_SHELF, self._job)) != self._seen:
            self._seen, self._seen_s = value, time.monotonic()
        age_s = time.monotonic() - self._seen_s
        if value is None or age_s > (RENEW_S if self._is_own() else LAPSE_S):
            if not self._shelves.swap(
                _SHELF, self._job, value, renewed := self._own + secrets.token_bytes(8)
            ):
                return False
            self._seen, self._seen_s = renewed, time.monotonic()
        return self._is_own()

    def release(self) -> None:
        with suppress(UnavailableError):
            if self._is_own():
                self._shelves.swap(_SHELF, self._job, self._seen, None)

    def _is_own(self) -> bool:
        return self._seen is not None and self._seen.startswith(self._own)
