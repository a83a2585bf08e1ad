"""Lets the streams of one partition each read at their own pace, and fetches once for those that keep up."""

import threading
import time
from bisect import bisect_left
from operator import attrgetter

from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.cursor import Cursor
from roadmesh.runtime.kafka.messages import Message

_WINDOW_BYTES, _MESSAGE_BYTES = 8 * 2**20, 500
_UNUSED_S = 30
_PAGE = 500


class _Window:
    """A cursor, and all that it read from `start` to `end`."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.start = self.end = cursor.position
        self.messages: list[Message] = []
        self.size = 0
        self.used_s = time.monotonic()
        self.is_fetching = False

    def extend(self, messages: list[Message]) -> None:
        """Drops the oldest to make room, but never one that has just come."""
        self.size += sum(map(_size, messages))
        dropped = 0
        while self.size > _WINDOW_BYTES and dropped < len(self.messages):
            self.size -= _size(self.messages[dropped])
            self.start, dropped = self.messages[dropped].offset + 1, dropped + 1
        del self.messages[:dropped]
        self.messages += messages
        self.end = self.cursor.position


class Pages:
    """Any thread may call it. A reader that falls out of the others' window gets a cursor of its own."""

    def __init__(self, cluster: Cluster, topic: str, partition: int) -> None:
        self._cluster, self._topic, self._partition = cluster, topic, partition
        self._windows: list[_Window] = []
        self._changed = threading.Condition()

    def close(self) -> None:
        for window in self._windows:
            window.cursor.close()

    def read(self, offset: int, wait_s: float) -> tuple[list[Message], int]:
        """The next messages of all streams from `offset` on, and the offset to ask for after them."""
        window = self._window_of(offset)
        with self._changed:
            if offset == window.end and window.is_fetching:
                self._changed.wait_for(lambda: offset < window.end or not window.is_fetching, wait_s)
            if offset < window.end or window.is_fetching:
                return _page(window, offset)
            window.is_fetching = True
        fetched: list[Message] = []
        try:
            fetched = window.cursor.read(wait_s)
        finally:
            with self._changed:
                window.extend(fetched)
                window.is_fetching = False
                self._changed.notify_all()
                page = _page(window, offset)
        return page

    def _window_of(self, offset: int) -> _Window:
        """The foremost that holds it, so that readers gather in one."""
        now_s = time.monotonic()
        with self._changed:
            holding = (window for window in self._windows if window.start <= offset <= window.end)
            if chosen := max(holding, key=attrgetter("end"), default=None):
                chosen.used_s = now_s
            unused = [w for w in self._windows if now_s - w.used_s > _UNUSED_S and not w.is_fetching]
            self._windows = [window for window in self._windows if window not in unused]
        for window in unused:
            window.cursor.close()
        if chosen is None:
            chosen = _Window(Cursor(self._cluster, self._topic, self._partition, offset))
            with self._changed:
                self._windows.append(chosen)
        return chosen


def _page(window: _Window, offset: int) -> tuple[list[Message], int]:
    if offset < window.start:  # The window has just moved on.
        return [], offset
    first = bisect_left(window.messages, offset, key=attrgetter("offset"))
    page = window.messages[first : first + _PAGE]
    return page, page[-1].offset + 1 if len(page) == _PAGE else window.end


def _size(message: Message) -> int:
    return len(message.value or b"") + _MESSAGE_BYTES
