"""A camera that pushes one clip as live video, over and over, without decoding it."""

import time
import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Event

from roadmesh.config.rpc import Server
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.push.call import Header, Numbered, push_video
from roadmesh.runtime.topics import END_OF_STREAM, SEGMENTS
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import PushVideoResponse

MOST_BYTES = 500_000_000
_RETRY_S = 1


class Clip:
    """All of its segments, in memory."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path} is not a file")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES // 10**6} MB; a minute of it is enough")
        plan = plan_recordings([path], PlanOptions(at=(0, 0), start_ms=0))
        records = (record for stream in plan.streams for record in RecordingSource(stream).read(0) if record)
        self.path = path
        self._segments = [record.value for record in records if record.value.packets]
        times_us = sorted(packet.time_us for segment in self._segments for packet in segment.packets)
        self.keys = [n for n, segment in enumerate(self._segments) if segment.packets[0].key_frame]
        if len(times_us) < 2 or not self.keys or times_us[-1] - times_us[0] < 1e6:
            raise InputError(f"{path} is not a video of at least a second")
        self._length_us = round((times_us[-1] - times_us[0]) * len(times_us) / (len(times_us) - 1))
        self.length_s = self._length_us / 1e6
        self.bytes_per_s = sum(len(p.data) for s in self._segments for p in s.packets) / self.length_s

    def start_us(self, number: int) -> int:
        lap, index = divmod(number, len(self._segments))
        return int(self._segments[index].packets[0].time_us + lap * self._length_us)

    def segment(self, number: int, zero_us: int, recording: str) -> pb.SegmentRecord:
        """Numbers run on from lap to lap. It has no position, and so gets its camera's."""
        lap, index = divmod(number, len(self._segments))
        (segment := pb.SegmentRecord()).CopyFrom(self._segments[index])
        segment.origin.CopyFrom(pb.Origin(recording=recording))
        for packet in segment.packets:
            packet.time_us += zero_us + lap * self._length_us
            packet.ClearField("position")
        segment.time_ms = segment.packets[0].time_us // 1000
        return segment


@dataclass
class Pusher:
    """It keeps to its own clock. After an outage it sends its backlog, as `roadmesh push` does."""

    camera: str
    clip: Clip
    first: int
    """The number of a segment with a key frame, which is filmed at `began_s`."""
    began_s: float
    ended_s: float
    delays_s: list[float] = field(default_factory=list)
    """From each segment's last frame to the server's having it on disk."""
    failures: int = 0

    def run(self, server: Server, stop: Event) -> None:
        header = Header(camera=self.camera, content=uuid.uuid4().hex)
        zero_us = round(self.began_s * 1e6) - self.clip.start_us(self.first)

        def due_s(number: int) -> float:
            return (zero_us + self.clip.start_us(number + 1)) / 1e6

        def segments(answer: PushVideoResponse, over: Event) -> Numbered:
            for number in count(max(answer.next_sequence, self.first)):
                if stop.is_set() or due_s(number - 1) >= self.ended_s:
                    yield number, SEGMENTS.marker(round(due_s(number - 1) * 1000), END_OF_STREAM).value
                    return
                if over.wait(due_s(number) - time.time()):
                    return
                yield number, self.clip.segment(number, zero_us, header.content)

        while not stop.is_set():
            try:
                with closing(push_video(server, header, segments)) as answers:
                    next(answers)
                    for answer in answers:
                        if (delay_s := time.time() - due_s(answer.next_sequence - 1)) >= 0:
                            self.delays_s.append(delay_s)
                return
            except UnavailableError:
                self.failures += 1
                stop.wait(_RETRY_S)


def pushers(cameras: Sequence[str], clip: Clip, began_s: float, ended_s: float) -> list[Pusher]:
    """Each begins at another place in the clip, and at another instant of the first second."""
    return [
        Pusher(
            camera, clip, clip.keys[n * len(clip.keys) // len(cameras)], began_s + n / len(cameras), ended_s
        )
        for n, camera in enumerate(cameras)
    ]
