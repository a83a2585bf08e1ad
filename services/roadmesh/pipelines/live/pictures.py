"""Decodes again the frames that a decode stage has sampled, for the nodes that need their pixels.

A second decode stage that began in mid-stream would sample other instants, which no detection belongs to.
"""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from contextlib import suppress

from roadmesh.config.masks import Masks
from roadmesh.decode.decoder import Decoder
from roadmesh.decode.masking import Masker
from roadmesh.decode.picture import Converter, CorruptSegmentError, Picture
from roadmesh.domain.boxes import Image
from roadmesh.pipelines.live.upstream import Stream, Upstream, is_key, offset_before, records
from roadmesh.runtime.topics import SEGMENTS
from roadmesh.v1.records_pb2 import SegmentRecord

_CACHED = 8
_NEAR_MS = 10_000
_UNUSED_S = 30
# An open GOP or intra refresh needs what came before its key frame.
_LEAD_MS = 2000
_HOLE_MS = 30_000


class NotYetError(Exception):
    """The video has still to come."""


class _Reel:
    """One decoder's way through the stream."""

    def __init__(self, upstream: Upstream, stream: Stream, masks: Masks, time_ms: int) -> None:
        self.lock = threading.Lock()
        self.cache: OrderedDict[int, Image | None] = OrderedDict()
        self.asked_ms, self.used_s = time_ms, time.monotonic()
        self._segments = _segments_from(upstream, stream, time_ms)
        self._waiting: deque[SegmentRecord] = deque()
        self._decoder: Decoder | None = None
        self._decoded: Iterator[Picture] = iter(())
        self._held: Picture | None = None
        self._fed_ms, self._has_ended = 0, False
        self._to_bgr, self._masked = Converter("bgr24"), Masker(masks)

    def take(self, time_ms: int) -> Image | None:
        while self._held is None or self._held.time_ms < time_ms:
            self._held = next(self._decoded, None)
            if self._held is None and not self._feed(time_ms):
                break
        is_there = self._held and self._held.time_ms == time_ms
        self.cache[time_ms] = self._masked(self._to_bgr(self._held)) if self._held and is_there else None
        if len(self.cache) > _CACHED:
            self.cache.popitem(last=False)
        return self.cache[time_ms]

    def _feed(self, time_ms: int) -> bool:
        """Gives the decoder more. False if there is no more."""
        self._read_past(time_ms)
        if not (self._waiting or self._has_ended):
            raise NotYetError
        if self._decoder and not (self._waiting and self._goes_on(self._decoder, self._waiting[0])):
            self._decoded, self._decoder = self._decoder.flush(), None
        elif not self._waiting:
            return False
        elif (segment := self._waiting.popleft()).packets:
            self._fed_ms = segment.time_ms
            # The stage that sampled the frames has reported these already.
            with suppress(CorruptSegmentError, ValueError):
                self._decoder = self._decoder or Decoder(segment)
                self._decoded = self._decoder.decode(segment)
        return True

    def _goes_on(self, decoder: Decoder, segment: SegmentRecord) -> bool:
        return decoder.continues_with(segment) and segment.time_ms - self._fed_ms < _HOLE_MS

    def _read_past(self, time_ms: int) -> None:
        """Passes over what lies before the last key frame but one, without decoding it."""
        waiting = self._waiting
        while not (self._has_ended or (waiting and waiting[-1].time_ms > time_ms)):
            if (segment := next(self._segments)) is None:
                return
            waiting.append(segment)
            self._has_ended = segment.marker.kind == segment.marker.KIND_END_OF_STREAM
            if is_key(segment) and segment.time_ms <= time_ms:
                keys = [index for index, one in enumerate(waiting) if is_key(one)]
                for _ in range(keys[-2] if len(keys) > 2 else 0):
                    waiting.popleft()
                    self._decoder = None


def _segments_from(upstream: Upstream, stream: Stream, time_ms: int) -> Iterator[SegmentRecord | None]:
    offset = offset_before(upstream, stream, SEGMENTS, time_ms - _LEAD_MS)
    for record in records(upstream, stream, SEGMENTS, offset):
        if record is None or record.topic is SEGMENTS:
            yield record.value if record else None


class Pictures:
    """Of one stream, as one stage sampled it. Nodes that keep pace with one another share a decoder."""

    def __init__(self, upstream: Upstream, stream: Stream, masks: Masks) -> None:
        self._upstream, self._stream, self._masks = upstream, stream, masks
        self._reels: list[_Reel] = []
        self._lock = threading.Lock()

    def at(self, time_ms: int) -> Image | None:
        """(H, W, 3) BGR, with the masks blanked. None if its video is gone. It may raise NotYetError."""
        while True:
            reel = self._reel_for(time_ms)
            with reel.lock:
                reel.used_s = time.monotonic()
                if time_ms in reel.cache:
                    return reel.cache[time_ms]
                if reel.asked_ms <= time_ms:  # Or another node has just taken it further.
                    reel.asked_ms = time_ms
                    return self._take(reel, time_ms)

    def _take(self, reel: _Reel, time_ms: int) -> Image | None:
        try:
            return reel.take(time_ms)
        except NotYetError:
            raise
        except Exception:
            reel.cache.clear()
            reel.asked_ms, reel.used_s = 2**63, float("-inf")  # Its reader has ended with the fault.
            raise

    def _reel_for(self, time_ms: int) -> _Reel:
        with self._lock:
            self._reels = [reel for reel in self._reels if time.monotonic() - reel.used_s < _UNUSED_S]
            near = [r for r in self._reels if time_ms in r.cache or 0 <= time_ms - r.asked_ms <= _NEAR_MS]
            if not near:
                near = [_Reel(self._upstream, self._stream, self._masks, time_ms)]
                self._reels += near
            return max(near, key=lambda reel: reel.asked_ms)
