"""One call of PushVideo."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.domain.times import now_ms
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import PushVideoRequest, PushVideoResponse, SourceFile
from roadmesh.v1.ingest_pb2_grpc import IngestServiceStub

Header = PushVideoRequest.Header
Numbered = Generator[tuple[int, pb.SegmentRecord], None, None]
Connect = Callable[
    [], AbstractContextManager[Callable[[Iterator[PushVideoRequest]], Iterable[PushVideoResponse]]]
]
"""Gives PushVideo, for a caller with a channel of its own. It raises failures as roadmesh's errors."""


def push_video(
    server: Server | Connect,
    header: Header,
    segments: Callable[[PushVideoResponse, threading.Event], Numbered],
    file_of: Callable[[str], SourceFile | None] = lambda _: None,
) -> Generator[PushVideoResponse, None, None]:
    """The answer to the header, and then to each segment.

    `segments` is given that first answer, and an event that is set when the call is over. It is read on
    another thread. `file_of` describes a recording, by its id, to a server that keeps the video.
    """
    answered, over = threading.Event(), threading.Event()
    first: PushVideoResponse | None = None
    failure: Exception | None = None

    def requests() -> Iterator[PushVideoRequest]:
        nonlocal failure
        yield PushVideoRequest(header=header, sent_ms=now_ms())
        answered.wait()
        try:
            if first is not None:
                with closing(segments(first, over)) as numbered:
                    for sequence, segment in numbered:
                        file = file_of(segment.origin.recording) if first.kept else None
                        yield PushVideoRequest(
                            sequence=sequence, segment=segment, file=file, sent_ms=now_ms()
                        )
        except Exception as error:
            failure = error  # gRPC would log it, and report only UNKNOWN.

    try:
        with _connected(server) if isinstance(server, Server) else server() as push:
            for answer in push(requests()):
                first = answer if first is None else first
                yield answer
                answered.set()
    finally:
        over.set()
        answered.set()
    if failure:
        raise failure


@contextmanager
def _connected(server: Server) -> Iterator[Any]:
    with rpc.channel(server) as channel, rpc.translated(server.address):
        yield IngestServiceStub(channel).PushVideo
