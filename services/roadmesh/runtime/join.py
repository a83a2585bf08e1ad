"""Joins topics of one stream, frame by frame."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import Record, Topic
from roadmesh.v1 import records_pb2 as pb

_GAP = pb.Marker(kind=pb.Marker.KIND_END_OF_FRAME, status=pb.FRAME_STATUS_GAP)


class Join:
    """A moment is complete once every topic has closed it, or something later."""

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
        self._open[topic].append(record)
        if record.topic is topic and (record.marker is not None or not topic.framed):
            self._closed[topic].append(Moment(record.time_ms, self._open[topic], record.marker))
            self._open[topic] = []
        return list(self._complete())

    def _complete(self) -> Iterator[Moment]:
        queues = self._closed.values()
        while all(queues):
            earliest = min(_order(queue[0]) for queue in queues)
            parts = [queue.popleft() for queue in queues if _order(queue[0]) == earliest]
            lacking = len(parts) < len(queues) or any(part.status == pb.FRAME_STATUS_GAP for part in parts)
            yield Moment(
                max(part.time_ms for part in parts),
                [record for part in parts for record in part.records],
                _GAP if parts[0].is_frame and lacking else parts[0].marker,
            )


def _order(moment: Moment) -> tuple[bool, int, bool]:
    """The end of a stream comes after all else, and a heartbeat after a frame of the same time."""
    return moment.is_last, 0 if moment.is_last else moment.time_ms, not moment.is_frame
