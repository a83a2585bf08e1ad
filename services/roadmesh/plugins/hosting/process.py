"""The process that a plug-in runs in. It guards against accidents, and is no security sandbox."""

import json
import logging
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, STDOUT, Popen
from typing import Any

import numpy as np

from roadmesh.domain.boxes import Image
from roadmesh.plugins.hosting.errors import ChildError

_MAX_REPLY_BYTES = 4_000_000
_TAIL_BYTES = 4096
_CHUNK_BYTES = 65536

logger = logging.getLogger(__name__)


class Child:
    """One thread calls it. Any thread may close it."""

    def __init__(self) -> None:
        self._calling, self._closing = threading.Lock(), threading.Lock()
        self._tail = b""
        self._closed = False
        with ExitStack() as theirs, ExitStack() as mine:
            self._channel, channel = socket.socketpair()
            mine.enter_context(self._channel)
            theirs.enter_context(channel)
            lifeline, held = os.pipe()
            theirs.callback(os.close, lifeline)
            mine.callback(os.close, held)
            # Unlike /dev/shm, it has no name to leak and no small limit in a container.
            self._pixels = os.memfd_create("roadmesh-pixels")
            mine.callback(os.close, self._pixels)
            passed = (channel.fileno(), lifeline, self._pixels)
            self._process = mine.enter_context(
                Popen(
                    [sys.executable, "-Pu", "-Xutf8", "-m", "roadmesh.plugins.child", *map(str, passed)],
                    # The order of a set of strings must not differ from run to run: it reaches the lineage.
                    env=os.environ | {"PYTHONHASHSEED": "0"},
                    stdin=DEVNULL,
                    stdout=PIPE,
                    stderr=STDOUT,
                    pass_fds=passed,
                    process_group=0,
                )
            )
            self._resources = mine.pop_all()
        assert self._process.stdout
        self._printed = self._process.stdout.fileno()
        os.set_blocking(self._printed, False)
        self._channel.setblocking(False)

    def call(
        self,
        method: str,
        limit_s: float,
        pictures: Mapping[str, tuple[int, Image]] | None = None,
        **rest: Any,
    ) -> Any:
        """`pictures` are times and pixels, by input. Raises ChildError, after which it can only be closed."""
        with self._calling:
            if self._closed:
                raise ChildError("it was stopped")
            if pictures is not None:
                rest["pictures"] = self._share(pictures)
            reply = self._exchange(json.dumps([method, rest]).encode() + b"\n", limit_s)
        match _parsed(reply):
            case {"result": result}:
                return result
            case {"fault": str(reason)}:
                raise ChildError(_one_line(reason))
        raise ChildError("it wrote to roadmesh's own channel")

    def close(self) -> None:
        with self._closing:
            if self._closed:
                return
            self._closed = True
            # It has not been waited for, so its id cannot have passed to another process.
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            with self._calling:
                self._resources.close()

    def _share(self, pictures: Mapping[str, tuple[int, Image]]) -> dict[str, Any]:
        places, offset = {}, 0
        for name, (time_ms, image) in pictures.items():
            pixels = np.ascontiguousarray(image[:])  # A DeviceFrame's slice is on the host.
            places[name] = {"time_ms": time_ms, "shape": pixels.shape, "offset": offset}
            offset += os.pwrite(self._pixels, pixels.data, offset)
        return places

    def _exchange(self, request: bytes, limit_s: float) -> bytes:
        """Drains what it prints meanwhile, or a talkative plug-in would block."""
        end_s, reply = time.monotonic() + limit_s, b""
        poll = select.poll()
        poll.register(self._printed, select.POLLIN)
        poll.register(self._channel, select.POLLIN | select.POLLOUT)
        while not reply.endswith(b"\n"):
            # Its end is asked after too, since a process that it forked would keep the channel open.
            events = dict(poll.poll(min(max(end_s - time.monotonic(), 0), 0.25) * 1000))
            if self._printed in events and not self._hear():
                poll.unregister(self._printed)
            ready, received = events.get(self._channel.fileno(), 0), b""
            with suppress(ConnectionError):
                if request and ready & select.POLLOUT:
                    request = request[self._channel.send(request) :]
                    poll.modify(self._channel, select.POLLIN | (select.POLLOUT if request else 0))
                if ready & select.POLLIN:
                    received = self._channel.recv(_CHUNK_BYTES)
            reply += received
            if len(reply) > _MAX_REPLY_BYTES:
                raise ChildError(f"its answer is over {_MAX_REPLY_BYTES:,} bytes")
            if received:
                continue
            if ending := self._ending():
                raise ChildError(ending)
            if time.monotonic() >= end_s:
                raise ChildError(f"it did not answer within {limit_s:g} s{self._last_words()}")
            if ready & select.POLLHUP:
                time.sleep(0.01)
        return reply

    def _hear(self) -> bool:
        """False once nothing more can come."""
        with suppress(BlockingIOError):
            printed = os.read(self._printed, _CHUNK_BYTES)
            self._tail = (self._tail + printed)[-_TAIL_BYTES:]
            if printed.strip() and logger.isEnabledFor(logging.DEBUG):
                logger.debug("A plug-in printed: %s", _one_line(printed[:1000].decode(errors="replace")))
            return bool(printed)
        return True

    def _ending(self) -> str | None:
        if self._closed:
            return "it was stopped"
        ended = os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        self._hear()
        if ended.si_code == os.CLD_EXITED:
            return f"it exited with status {ended.si_status}{self._last_words()}"
        if ended.si_status == signal.SIGKILL:
            return f"it was killed, perhaps for lack of memory{self._last_words()}"
        return f"it crashed ({signal.strsignal(ended.si_status)}){self._last_words()}"

    def _last_words(self) -> str:
        line = _one_line(self._tail.decode(errors="replace").strip().rpartition("\n")[2])[:200]
        return f"; it last printed: {line}" if line else ""


def _parsed(reply: bytes) -> Any:
    with suppress(ValueError):
        return json.loads(reply)
    return None


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
