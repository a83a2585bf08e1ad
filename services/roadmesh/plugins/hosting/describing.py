"""Asks a plug-in's process to describe it, and remembers the answer."""

import threading
import time
from concurrent.futures import Future
from contextlib import closing
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from roadmesh.config.plugins import Plugins
from roadmesh.plugins.hosting.errors import ChildError
from roadmesh.plugins.hosting.plugin import load
from roadmesh.plugins.hosting.process import Child

_RETRY_S = 30


class _Inquiry:
    def __init__(self, target: str, limits: Plugins) -> None:
        self.answer: Future[dict[str, Any]] = Future()
        self._ended_s = 0.0
        self._changed_ns: int | None = None
        # A daemon, so that a command need not wait at its end for an import that hangs.
        threading.Thread(target=self._ask, args=(target, limits), daemon=True).start()

    @property
    def is_stale(self) -> bool:
        """So that a plug-in that has been edited, or mended, needs no restart."""
        if not self.answer.done():
            return False
        if self.answer.exception():
            return time.monotonic() - self._ended_s > _RETRY_S
        return self._changed_ns != _changed_ns(self.answer.result()["file"])

    def _ask(self, target: str, limits: Plugins) -> None:
        try:
            with closing(Child()) as child:
                found = load(child, target, limits)
            self._changed_ns = _changed_ns(found["file"])
            self.answer.set_result(found)
        except Exception as error:
            self._ended_s = time.monotonic()
            self.answer.set_exception(error)


_inquiries: dict[tuple[str, str, str, float], _Inquiry] = {}
_lock = threading.Lock()


def description(entry: EntryPoint, limits: Plugins, wait_s: float | None) -> dict[str, Any]:
    assert entry.dist
    key = entry.value, entry.dist.version, str(entry.dist.locate_file("")), limits.start_timeout_s
    with _lock:
        if key not in _inquiries or _inquiries[key].is_stale:
            _inquiries[key] = _Inquiry(entry.value, limits)
        answer = _inquiries[key].answer
    try:
        return answer.result(wait_s)
    except TimeoutError:
        raise ChildError("it is still being imported") from None


def _changed_ns(file: str) -> int | None:
    return Path(file).stat().st_mtime_ns if Path(file).is_file() else None
