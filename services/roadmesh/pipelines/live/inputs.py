"""Where a node's input comes from: the built-in pipeline's topics, another node's stored output, or video."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from roadmesh.config.masks import Masks
from roadmesh.pipelines.graph import values
from roadmesh.pipelines.graph.logs import StoredSource
from roadmesh.pipelines.graph.merging import Feed, Step
from roadmesh.pipelines.live.pictures import NotYetError, Pictures
from roadmesh.pipelines.live.upstream import Stream, Upstream, is_last, offset_before, records
from roadmesh.runtime import topics
from roadmesh.runtime.topics import FRAME_INFO, FRAMES, SEGMENTS, Record, Topic
from roadmesh.store.results import Results
from roadmesh.v1 import records_pb2 as pb

Records = Generator[Record[Any] | None, None, None]
"""None means none yet."""

_PUBLISHED: dict[str, Topic[Any]] = {
    values.FRAME_INFO: FRAME_INFO,
    values.DETECTIONS: topics.DETECTIONS,
    values.TRACKS: topics.TRACKS,
    values.SIGHTINGS: topics.SIGHTINGS,
    values.OBJECTS: topics.OBJECTS,
}
_ASK_EVERY_S = 2.0


class Inputs:
    """Of one stream. Any thread may call it."""

    def __init__(
        self, upstream: Upstream, stream: Stream, results: Results, masks: Masks, built_in: Collection[str]
    ) -> None:
        """`built_in` are the lineages of the built-in pipeline's nodes."""
        self.upstream, self.stream, self.results, self.built_in = upstream, stream, results, built_in
        self._masks, self._lock = masks, threading.Lock()
        self._pictures: dict[str, Pictures] = {}
        self._commits = Counter[str]()

    def note_commit(self, lineage: str) -> None:
        self._commits[lineage] += 1

    def video(self, offset: int, from_ms: int) -> Records:
        return self._published(SEGMENTS, offset, from_ms)

    def read(self, feed: Feed, offset: int, from_ms: int, on_missed: Callable[[], None]) -> Records:
        """From that offset or that time in the video, whichever is later."""
        if feed.topic is FRAMES:
            sampled = self.read(Feed(FRAME_INFO, values.FRAME_INFO, feed.step), offset, from_ms, on_missed)
            return self._frames(feed.step, sampled, on_missed)
        if feed.step.lineage in self.built_in:
            return _on(feed.topic, self._published(_PUBLISHED[feed.type], offset, from_ms))
        source = StoredSource(self.results, self.stream.id, feed.step.lineage, feed.type, feed.topic)
        return _since(
            lambda offset: self._stored(source, offset),
            lambda: self.results.offset_at(source.stream, source.lineage, from_ms),
            offset,
            from_ms,
        )

    def _published(self, topic: Topic[Any], offset: int, from_ms: int) -> Records:
        upstream, stream = self.upstream, self.stream
        return _since(
            lambda offset: (r for r in records(upstream, stream, topic, offset) if not r or r.topic is topic),
            lambda: offset_before(upstream, stream, topic, from_ms),
            offset,
            from_ms,
        )

    def _stored(self, source: StoredSource, offset: int) -> Records:
        """Its writer is in this process, so the store need not be asked many times a second."""
        with closing(source.read(offset)) as found:
            while True:
                commits = self._commits[source.lineage]
                yield from iter(lambda: next(found), None)
                ask_at_s = time.monotonic() + _ASK_EVERY_S
                while commits == self._commits[source.lineage] and time.monotonic() < ask_at_s:
                    yield None

    def _frames(self, decoder: Step, sampled: Records, on_missed: Callable[[], None]) -> Records:
        with self._lock:
            new = Pictures(self.upstream, self.stream, self._masks)
            pictures = self._pictures.setdefault(decoder.lineage, new)
        with closing(sampled):
            for info in sampled:
                yield from _frame(info, pictures, on_missed) if info else [None]


def _frame(
    info: Record[Any], pictures: Pictures, on_missed: Callable[[], None]
) -> Iterator[Record[Any] | None]:
    frame = replace(FRAMES.marker(info.time_ms, info.value.marker), offset=info.offset)
    while frame.value.marker.status == pb.FRAME_STATUS_ANALYSED and frame.pixels is None:
        try:
            frame = replace(frame, pixels=pictures.at(info.time_ms))
        except NotYetError:
            yield None
            continue
        if frame.pixels is None:
            frame.value.marker.status = pb.FRAME_STATUS_GAP
            on_missed()
    yield frame


def _since(read: Callable[[int], Records], seek: Callable[[], int], offset: int, from_ms: int) -> Records:
    """It seeks only if it must, which is when a node joins a stream that is under way."""
    for may_seek in (True, False):
        with closing(read(offset)) as found:
            for record in found:
                if record is None or record.time_ms >= from_ms or is_last(record):
                    yield record
                elif may_seek:
                    offset = max(record.offset, seek())
                    break
            else:
                return


def _on(topic: Topic[Any], found: Records) -> Records:
    with closing(found):
        for record in found:
            yield record and replace(record, topic=topic)
