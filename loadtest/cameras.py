"""The fault drill's cameras. Each plays its own traffic in real time, from the same instant."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

from loadtest import traffic
from roadmesh.config.rpc import Server
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.push.call import Header, Numbered, push_video
from roadmesh.push.recordings import content_of
from roadmesh.runtime.topics import END_OF_STREAM, SEGMENTS
from roadmesh.v1.ingest_pb2 import PushVideoResponse

AT = (47.5, 19.05)
_FPS = 10


@dataclass(frozen=True)
class Camera:
    id: str
    is_live: bool
    """Ingest reads it by RTSP. Otherwise it pushes a recording, and no loss is excused."""
    passes: list[traffic.Pass]

    def film(self, folder: Path, seconds: float) -> Path:
        return traffic.film(folder / f"{self.id}-{seconds:.0f}.mp4", self.passes, seconds, _FPS)


@contextmanager
def pushing(server: Server, camera: str, video: Path, began_s: float) -> Iterator[None]:
    """Sends a recording no faster than it plays, so that it lasts through the faults. Leaving ends it."""
    options = PlanOptions(camera=camera, at=AT, start_ms=round(began_s * 1000))
    (recordings,) = plan_recordings([video], options).streams
    header = Header(camera=camera, content=content_of(recordings), recordings=[recordings[0].id])
    end_s, abandoned = float("inf"), Event()

    def segments(answer: PushVideoResponse, over: Event) -> Numbered:
        for record in filter(None, RecordingSource(recordings).read(0)):
            if over.wait(record.time_ms / 1000 - time.time()):
                return
            if record.time_ms / 1000 > end_s:
                yield record.offset, SEGMENTS.marker(record.time_ms, END_OF_STREAM).value
                return
            if record.offset >= answer.next_sequence:
                yield record.offset, record.value

    def send() -> None:
        while not abandoned.wait(0.2):
            with suppress(UnavailableError), closing(push_video(server, header, segments)) as answers:
                for _ in answers:
                    pass
                return

    thread = Thread(target=send, daemon=True)
    thread.start()
    try:
        yield
    finally:
        end_s = time.time()
        thread.join(30)
        abandoned.set()
