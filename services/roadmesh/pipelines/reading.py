"""Reads and follows a pipeline's results. Each page is judged by the grants as they are when it is sent."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from roadmesh.access.caller import before_answering
from roadmesh.access.gate import Gate
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.store.pipelines.legs import Leg, LegBook
from roadmesh.store.results import Results, Row
from roadmesh.store.search import Hidden
from roadmesh.v1 import pipelines_pb2 as pb

_FIRST_LOOK_BACK_MS = 10_000
_PAGE, _PAGE_BYTES = 500, 1_000_000


@dataclass
class _Feed:
    """The results of one node on one stream. Versions and subscriptions that have the same node share it."""

    lineage: str
    node: str
    legs: list[Leg] = field(default_factory=list)
    """By where they begin."""
    after: int = -1
    is_drained: bool = False

    @property
    def first(self) -> Leg:
        return self.legs[0]

    def is_seen(self, hidden: Hidden) -> bool:
        return self.first.camera not in hidden.cameras and hidden.recordings.isdisjoint(self.first.recordings)


class _Found(NamedTuple):
    feed: _Feed
    row: Row

    def message(self) -> pb.PipelineResult:
        row, legs = self.row, self.feed.legs
        leg = next((leg for leg in reversed(legs) if leg.from_ms <= row.time_ms), legs[0])
        result = pb.PipelineResult(pipeline=leg.pipeline, version=leg.version, recordings=leg.recordings)
        result.node, result.camera, result.time_ms = row.node, row.camera, row.time_ms
        result.type, result.key = row.type, row.key
        result.value.update(row.value)
        return result


class Reading:
    """For one call."""

    def __init__(self, results: Results, gate: Gate, asked: pb.ReadResultsRequest, period: Period) -> None:
        self._results, self._gate, self._asked, self._period = results, gate, asked, period
        self._book = LegBook(results.shelves)
        self._cameras: dict[str, bytes] = {}
        self._feeds: dict[tuple[str, str], _Feed] = {}

    def stored(self) -> Iterator[list[pb.PipelineResult]]:
        feeds = self._visible()
        return self._pages(self._latest(feeds) if self._asked.last else self._in_order(feeds))

    def skip_stored(self) -> None:
        self._refresh()
        for feed in self._feeds.values():
            feed.after = self._results.end_offset(feed.first.stream, feed.lineage) - 1

    def new(self) -> Iterator[list[pb.PipelineResult]]:
        """What has been stored since the last call."""
        return self._pages(self._in_order(feed for feed in self._visible() if not feed.is_drained))

    def _visible(self) -> list[_Feed]:
        self._refresh()
        hidden = self._hidden()
        return [feed for feed in self._feeds.values() if feed.is_seen(hidden)]

    def _hidden(self) -> Hidden:
        hidden = self._gate.hidden()
        before_answering.get({}).pop(self._gate, None)  # It would end the call at a change of grants.
        return hidden

    def _refresh(self) -> None:
        asked, cameras = self._asked, self._book.cameras(self._asked.pipeline)
        for camera, changes in cameras.items():
            if changes == self._cameras.get(camera) or (asked.HasField("camera") and camera != asked.camera):
                continue
            found: dict[tuple[str, str], list[Leg]] = {}
            legs = _without_replaced(self._book.of_camera(asked.pipeline, camera))
            for leg in sorted(legs, key=attrgetter("from_ms", "number")):
                for lineage, node in leg.results.items():
                    if asked.node in ("", node) and asked.version in (0, leg.version):
                        self._feeds.setdefault((leg.stream, lineage), _Feed(lineage, node))
                        found.setdefault((leg.stream, lineage), []).append(leg)
            for key, its in found.items():
                self._feeds[key].legs = its
        self._cameras = cameras

    def _rows(self, feed: _Feed, from_ms: int | None = None) -> Iterator[_Found]:
        period, stream, after = self._period, feed.first.stream, feed.after
        from_ms = max(ms for ms in (from_ms, period.from_ms, self._gate.earliest_ms()) if ms is not None)
        from_ms = None if from_ms == ALWAYS.from_ms else from_ms  # Any time costs a search.
        is_finished = any(leg.finished for leg in feed.legs)
        end = self._results.end_offset(stream, feed.lineage)
        if end - 1 > after:
            for row in self._results.rows(stream, feed.lineage, feed.node, (), from_ms, period.to_ms, after):
                feed.after = row.offset
                yield _Found(feed, row)
        feed.after, feed.is_drained = max(feed.after, end - 1), is_finished

    def _in_order(self, feeds: Iterable[_Feed]) -> Iterator[_Found]:
        """A feed is opened only when the time comes to it, since a camera may have thousands."""
        waiting = deque(sorted(feeds, key=lambda feed: feed.first.from_ms))
        heap: list[tuple[int, int, _Found, Iterator[_Found]]] = []
        turns = count()

        def advance(rest: Iterator[_Found]) -> None:
            if found := next(rest, None):
                heapq.heappush(heap, (found.row.time_ms, next(turns), found, rest))

        while waiting or heap:
            if waiting and (not heap or waiting[0].first.from_ms <= heap[0][0]):
                advance(self._rows(waiting.popleft()))
            else:
                *_, found, rest = heapq.heappop(heap)
                yield found
                advance(rest)

    def _latest(self, feeds: Iterable[_Feed]) -> list[_Found]:
        wanted, latest = self._asked.last, list[_Found]()
        for to_ms, feed in sorted(((self._to_ms(feed), feed) for feed in feeds), key=lambda pair: -pair[0]):
            floor_ms = latest[0].row.time_ms if len(latest) == wanted else -math.inf
            tail, back_ms = deque[_Found](), _FIRST_LOOK_BACK_MS
            while to_ms >= floor_ms and len(tail) < wanted:
                is_all = to_ms - back_ms <= max(feed.first.from_ms, self._period.from_ms)
                feed.after = -1
                tail = deque(self._rows(feed, None if is_all else to_ms - back_ms), wanted)
                if is_all:
                    break
                back_ms *= 8
            if to_ms < floor_ms:
                feed.after = self._results.end_offset(feed.first.stream, feed.lineage) - 1
            latest = sorted([*tail, *latest], key=lambda found: found.row.time_ms)[-wanted:]
        return latest

    def _to_ms(self, feed: _Feed) -> int:
        if finished := next((leg for leg in feed.legs if leg.finished), None):
            return min(finished.to_ms, self._period.to_ms)
        head = self._results.about(feed.first.stream, feed.lineage)
        return min(head.last_ms if head else 0, self._period.to_ms)

    def _pages(self, found: Iterable[_Found]) -> Iterator[list[pb.PipelineResult]]:
        remaining = iter(found)
        while page := _page(remaining):
            hidden = self._hidden()
            if seen := [message for feed, message in page if feed.is_seen(hidden)]:
                yield seen


def _page(remaining: Iterator[_Found]) -> list[tuple[_Feed, pb.PipelineResult]]:
    page, size = [], 0
    for found in remaining:
        page.append((found.feed, message := found.message()))
        if len(page) == _PAGE or (size := size + message.ByteSize()) > _PAGE_BYTES:
            break
    return page


def _without_replaced(legs: Iterable[Leg]) -> Iterator[Leg]:
    """Sending an upload again replaces its results, as it does its sightings."""
    latest: dict[str, str] = {}
    for leg in sorted(legs, key=attrgetter("opened_ms"), reverse=True):
        streams = [latest.setdefault(recording, leg.stream) for recording in leg.recordings]
        if not streams or leg.stream in streams:
            yield leg
