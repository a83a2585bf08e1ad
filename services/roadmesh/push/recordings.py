"""Sends whole recordings to a mesh, as one stream."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial

from roadmesh.config.rpc import Server
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.checks import check_segment
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource, described
from roadmesh.push.call import Connect, Header, Numbered, push_video
from roadmesh.runtime.health import Health
from roadmesh.v1.ingest_pb2 import PushVideoResponse, SourceFile

_RETRY_S = 1


def content_of(recordings: Sequence[Recording]) -> str:
    source = RecordingSource(recordings)
    return digest(source.stream, source.lineage)


def send_recordings(
    server: Server | Connect,
    recordings: Sequence[Recording],
    progress: Callable[[float], None] = lambda _: None,
    private: bool = False,
) -> str:
    """Returns the stream, once the server has all of it on disk. `progress` is told how many seconds it has.

    An outage is waited out, but a server that cannot be reached at first is an error, as is a lost file.
    """
    first = recordings[0]
    is_fixed = isinstance(first.place, FixedPlace) and all(r.place == first.place for r in recordings)
    header = Header(
        camera=first.camera,
        content=content_of(recordings),
        recordings=[recording.id for recording in recordings],
        position=first.place.at(first.start_ms) if is_fixed else None,
        private=private,
    )

    def segments(answer: PushVideoResponse, _: threading.Event, sent_ms: deque[int]) -> Numbered:
        try:
            for record in RecordingSource(recordings).read(answer.next_sequence):
                if record and record.offset >= answer.next_sequence:
                    check_segment(record.value)
                    sent_ms.append(record.time_ms)
                    yield record.offset, record.value
        except UnavailableError as error:
            raise InputError(str(error)) from error

    @cache
    def file_of(id: str) -> SourceFile | None:
        try:
            return next((described(one) for one in recordings if one.id == id), None)
        except UnavailableError as error:
            raise InputError(str(error)) from error

    health, stream, is_reached = Health(), "", False
    while True:
        try:
            sent_ms: deque[int] = deque()
            with closing(push_video(server, header, partial(segments, sent_ms=sent_ms), file_of)) as answers:
                for answer in answers:
                    stream, is_reached = answer.stream, True
                    if sent_ms:
                        health.clear("push")
                        progress((sent_ms.popleft() - first.start_ms) / 1000)
            return stream
        except UnavailableError as error:
            if not is_reached:
                raise
            health.fault("push", str(error))
            time.sleep(_RETRY_S)
