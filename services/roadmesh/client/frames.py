"""Joins a camera's frame information, detections and tracks."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from roadmesh.runtime.join import Join
from roadmesh.runtime.kafka.reader import Reader
from roadmesh.runtime.log import Entry
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, TRACKS, Topic
from roadmesh.runtime.wire import decode
from roadmesh.v1 import records_pb2 as pb

JOINED: tuple[Topic[Any], ...] = (FRAME_INFO, DETECTIONS, TRACKS)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    """One sampled frame, without its pixels."""

    stream: str
    time_ms: int
    status: pb.FrameStatus
    info: pb.FrameInfoRecord
    detections: Mapping[str, pb.ObjectDetectionRecord]
    """By key, which is what a track's `detection_key` names."""
    tracks: Mapping[str, pb.TrackChangeRecord]
    """By the track's key."""


def joined(readers: Mapping[Topic[Any], Reader], camera: str) -> Iterator[Frame]:
    joins: dict[str, Join] = {}
    begun: set[str] = set()
    closed: Counter[Topic[Any]] = Counter()
    while unread := [topic for topic, reader in readers.items() if not reader.finished]:
        # The topic that is furthest behind goes first, or the others' whole history would pile up here.
        for rank, topic in enumerate(sorted(unread, key=closed.__getitem__)):
            if messages := readers[topic].read(0 if rank else 0.1):
                break
        for message in (message for message in messages if message.headers.get("camera") == camera):
            stream = message.headers.get("stream", "")
            record = decode(Entry(topic, message.key, message.value or b"", message.offset))
            if record.topic is not topic:
                logger.warning("%s, key %r: %s", message.topic, message.key, record.value.reason)
            closed[topic] += record.marker is not None
            if stream not in joins:
                joins[stream] = Join(JOINED)
            for moment in joins[stream].add(topic, record):
                # Reading may begin in mid-stream, at another frame on each topic. Those are not gaps.
                if moment.is_frame and all(part.offset >= 0 for part in moment.records):
                    begun.add(stream)
                if moment.is_frame and stream in begun:
                    yield _frame(stream, moment)
                if moment.is_last:
                    joins.pop(stream, None)
                    begun.discard(stream)


def _frame(stream: str, moment: Moment) -> Frame:
    return Frame(
        stream,
        moment.time_ms,
        moment.status,
        moment.end_of_frame(FRAME_INFO).value,
        {record.key: record.value for record in moment.data(DETECTIONS)},
        {record.key: record.value for record in moment.data(TRACKS)},
    )
