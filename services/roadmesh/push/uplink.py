"""Sends what is in a local spool to a mesh, in order, and deletes it once the mesh has it."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from roadmesh.config.rpc import Server
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.spool import Spool
from roadmesh.push.call import Header, Numbered, push_video
from roadmesh.runtime.health import Health
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import PushVideoResponse
from roadmesh.v1.mesh_pb2 import StreamRecord

_POLL_S = 0.05
_RETRY_S = 1
_READ_BYTES = 1_000_000
_SUBJECT = "sending"


class _Sent(NamedTuple):
    number: int
    size: int
    is_key: bool
    is_last: bool


@dataclass
class _Progress:
    acknowledged: int = 0
    """The mesh has the stream's segments up to this number."""
    kept_bytes: int = 0
    """Of those, since the last key frame. A mesh that has ended the stream needs them to decode the next."""


class Uplink:
    """A segment's number in the spool is its sequence, and its stream there is the `content`."""

    def __init__(
        self,
        server: Server,
        spool: Spool,
        most_kept_bytes: int,
        position_of: Callable[[str], pb.Position | None],
    ) -> None:
        """`position_of` gives a fixed camera's position, for the mesh to register."""
        self._server, self._spool, self._most_kept_bytes = server, spool, most_kept_bytes
        self._position_of = position_of
        self._progress: dict[str, _Progress] = {}

    def run(self, stop: threading.Event) -> None:
        """Waits out outages. A refusal raises InputError, and what is unsent stays in the spool."""
        health = Health()
        while not stop.is_set():
            try:
                if stream := self.waiting():
                    self._send(stream, health, stop)
                else:
                    stop.wait(_POLL_S)
            except UnavailableError as error:
                health.fault(_SUBJECT, str(error))
                stop.wait(_RETRY_S)

    def waiting(self) -> StreamRecord | None:
        """The oldest stream of which the mesh lacks something."""
        for stream in self._spool.streams():
            if self._spool.read(
                self._progress.get(stream.stream, _Progress()).acknowledged, 1, stream.stream
            ):
                return stream
        return None

    def _send(self, stream: StreamRecord, health: Health, stop: threading.Event) -> None:
        name = stream.stream
        progress, sent = self._progress.setdefault(name, _Progress()), deque[_Sent]()
        header = Header(camera=stream.camera, content=name, position=self._position_of(stream.camera))
        with closing(push_video(self._server, header, partial(self._segments, name, sent, stop))) as answers:
            held = next(answers).next_sequence - 1
            if any(row.is_last and row.number <= held for row in self._spool.read(held - 1, 1, name)):
                self._delete(name, progress, _Sent(held, 0, False, True))  # Only the answer was lost.
                return
            progress.acknowledged = max(progress.acknowledged, held)
            for _ in answers:
                health.clear(_SUBJECT)
                self._delete(name, progress, sent.popleft())

    def _segments(
        self,
        name: str,
        sent: deque[_Sent],
        stop: threading.Event,
        first: PushVideoResponse,
        over: threading.Event,
    ) -> Numbered:
        """Until the stream ends, or it has no more for now and another has."""
        after = acknowledged = self._progress[name].acknowledged
        needs_key = not first.stream
        while not (stop.is_set() or over.is_set()):
            rows = self._spool.read(after, _READ_BYTES, name)
            if rows and needs_key:
                needs_key, packets = False, pb.SegmentRecord.FromString(rows[0].value).packets
                if packets and not packets[0].key_frame:
                    after = 0
                    continue
            for row in rows:
                segment, after = pb.SegmentRecord.FromString(row.value), row.number
                for packet in segment.packets if row.number <= acknowledged else ():
                    packet.hidden = True  # Another replica would not know that it is a repeat.
                is_key = not segment.packets or segment.packets[0].key_frame
                sent.append(_Sent(row.number, len(row.value), is_key, row.is_last))
                yield row.number, segment
                if row.is_last:
                    return
            if not rows:
                if not sent and (waiting := self.waiting()) and waiting.stream != name:
                    return
                over.wait(_POLL_S)

    def _delete(self, name: str, progress: _Progress, segment: _Sent) -> None:
        progress.acknowledged = max(progress.acknowledged, segment.number)
        progress.kept_bytes = segment.size + (0 if segment.is_key else progress.kept_bytes)
        if segment.is_last or progress.kept_bytes > self._most_kept_bytes:
            self._spool.trim(segment.number, name)
        elif segment.is_key:
            self._spool.trim(segment.number - 1, name)
        if segment.is_last:
            del self._progress[name]
