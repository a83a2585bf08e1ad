"""Joins topics of one stream, frame by frame."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import DEAD_LETTERS, Record, Topic
from roadmesh.v1 import records_pb2 as pb

_GAP = pb.Marker(kind=pb.Marker.KIND_END_OF_FRAME, status=pb.FRAME_STATUS_GAP)


class Join:
    """A moment is complete once every topic has closed it, or something later.

    A topic that passed over a moment is given a marker for it, so that later joins do not wait for one.
    """

    def __init__(self, topics: Sequence[Topic[Any]]) -> None:
        if len(topics) > 1 and not all(topic.framed for topic in topics):
            raise ValueError("only framed topics can be joined")
        self._open: dict[Topic[Any], list[Record[Any]]] = {topic: [] for topic in topics}
        self._closed: dict[Topic[Any], deque[Moment]] = {topic: deque() for topic in topics}

    @property
    def awaited(self) -> Topic[Any]:
        """A topic that the next moment is waiting for. Reading only this one keeps the join small."""
        return next(topic for topic, closed in self._closed.items() if not closed)

    @property
    def is_empty(self) -> bool:
        return not any(self._open.values()) and not any(self._closed.values())

    def add(self, topic: Topic[Any], record: Record[Any]) -> list[Moment]:
        """The moments that this completes. A dead letter read from `topic` rides with its next moment."""
        if record.topic is topic and (unclosed_ms := self._unclosed_ms(topic, record.time_ms)) is not None:
            self._close(topic, topic.end_of_frame(unclosed_ms, pb.FRAME_STATUS_GAP))
        if record.topic is topic and (record.marker is not None or not topic.framed):
            self._close(topic, record)
        else:
            self._open[topic].append(record)
        return list(self._complete())

    def _unclosed_ms(self, topic: Topic[Any], now_ms: int) -> int | None:
        """The time of an earlier frame whose end could not be read."""
        records = self._open[topic]
        if not records or records[-1].topic is not DEAD_LETTERS:
            return None
        return next((r.time_ms for r in records if r.topic is topic and r.time_ms < now_ms), None)

    def _close(self, topic: Topic[Any], last: Record[Any]) -> None:
        self._closed[topic].append(Moment(last.time_ms, [*self._open[topic], last], last.marker))
        self._open[topic] = []

    def _complete(self) -> Iterator[Moment]:
        queues = self._closed.values()
        while all(queues):
            earliest = min(_order(queue[0]) for queue in queues)
            lacking = [topic for topic, queue in self._closed.items() if _order(queue[0]) != earliest]
            parts = [queue.popleft() for topic, queue in self._closed.items() if topic not in lacking]
            time_ms, marker = max(part.time_ms for part in parts), parts[0].marker
            records = [record for part in parts for record in part.records]
            if parts[0].is_frame:
                records += [topic.end_of_frame(time_ms, pb.FRAME_STATUS_GAP) for topic in lacking]
                if lacking or any(part.status == pb.FRAME_STATUS_GAP for part in parts):
                    marker = _GAP
            elif marker is not None:
                records += [topic.marker(time_ms, marker) for topic in lacking]
            yield Moment(time_ms, records, marker)


def _order(moment: Moment) -> tuple[bool, int, bool]:
    """The end of a stream comes after all else, and a heartbeat after a frame of the same time."""
    return moment.is_last, 0 if moment.is_last else moment.time_ms, not moment.is_frame
