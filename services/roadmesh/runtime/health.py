"""What is wrong with a process, for its log and its health check."""

import logging
import threading
from collections.abc import Callable

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.threads import StoppedError

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.25, 4.0

logger = logging.getLogger(__name__)


class Health:
    """Faults by subject. Each is logged when it appears and when it clears, not at every retry."""

    def __init__(self) -> None:
        self._faults: dict[str, str] = {}
        self._notices: dict[str, str] = {}
        self._lock = threading.Lock()

    def fault(self, subject: str, reason: str) -> None:
        with self._lock:
            before, self._faults[subject] = self._faults.get(subject), reason
        if before != reason:
            logger.warning("%s: %s; retrying", subject, reason)

    def clear(self, subject: str) -> None:
        with self._lock:
            before = self._faults.pop(subject, None)
        if before is not None:
            logger.info("%s: the fault is over", subject)

    def faults(self) -> dict[str, str]:
        with self._lock:
            return dict(self._faults)

    def notice(self, subject: str, reason: str | None) -> None:
        """Something wrong that leaves the process fit to be called. None says that it is over."""
        with self._lock:
            before = self._notices.pop(subject, None)
            if reason:
                self._notices[subject] = reason
        if reason and reason != before:
            logger.warning("%s", reason)
        elif before and not reason:
            logger.info("%s: the fault is over", subject)

    def notices(self) -> dict[str, str]:
        with self._lock:
            return dict(self._notices)

    def persist(self, subject: str, attempt: Callable[[], object], stop: threading.Event) -> None:
        """Calls `attempt` until it returns or `stop` is set. It may `clear` its subject once it works."""
        wait_s = _FIRST_WAIT_S
        while not stop.is_set():
            try:
                attempt()
                break
            except Exception as error:
                if stop.is_set() or isinstance(error, StoppedError):
                    break
                is_new = subject not in self.faults()
                expected = isinstance(error, UnavailableError | InputError)
                if is_new and not expected:
                    logger.exception("%s failed", subject)
                wait_s = _FIRST_WAIT_S if is_new else min(2 * wait_s, _LONGEST_WAIT_S)
                self.fault(subject, str(error) if expected else repr(error))
                stop.wait(wait_s)
        self.clear(subject)
