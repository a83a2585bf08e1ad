"""A camera's consecutive recordings as one stream of segments."""

import hashlib
import logging
import math
import struct
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.flaws import Flaws
from roadmesh.ingest.packets import has_no_presentation_times, readable, timed
from roadmesh.ingest.probe import open_video, video_stream
from roadmesh.ingest.recording import Recording
from roadmesh.runtime.topics import END_OF_STREAM, SEGMENTS, Record
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import SourceFile

_SEGMENT_US = 500_000
# An offset is the file's index times this, plus the segment's, so a resumed run opens no earlier file.
_OFFSETS_PER_FILE = 2**32

logger = logging.getLogger(__name__)


class RecordingSource:
    topic = SEGMENTS

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings = recordings
        self.camera = recordings[0].camera
        self.stream = digest([recording.id for recording in recordings])
        self.lineage = lineage_of_files([(r.start_ms, r.place.fingerprint) for r in recordings])

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        """Begins at the start of the file that holds `offset`."""
        end_ms = max(recording.end_ms for recording in self.recordings)
        for index, recording in enumerate(self.recordings):
            if index >= offset // _OFFSETS_PER_FILE:
                for place, segment in enumerate(_segments(recording), index * _OFFSETS_PER_FILE):
                    end_ms = max(end_ms, *(packet.time_us // 1000 for packet in segment.packets))
                    yield Record(SEGMENTS, str(segment.time_ms), segment, offset=place)
        end = SEGMENTS.marker(end_ms, END_OF_STREAM)
        yield Record(SEGMENTS, end.key, end.value, offset=len(self.recordings) * _OFFSETS_PER_FILE)


def lineage_of_files(placed: Sequence[tuple[int, str]]) -> str:
    """From each one's start and its place's fingerprint."""
    return digest("ingest", 1, placed)


def described(recording: Recording) -> SourceFile:
    """It reads the whole file."""
    try:
        with recording.path.open("rb") as file:
            sha256, size_bytes = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
    except OSError as error:
        raise UnavailableError(f"{recording.path} can no longer be read ({error.strerror})") from error
    place = recording.place.fingerprint
    return SourceFile(sha256=sha256, size_bytes=size_bytes, duration_ms=recording.duration_ms, place=place)


def _segments(recording: Recording) -> Iterator[pb.SegmentRecord]:
    name = recording.path.name.encode(errors="replace").decode()
    try:
        rotation_deg, mirrored = _orientation(recording)
        with open_video(recording.path) as container:
            stream = video_stream(container)
            codec = stream.codec_context
            template = pb.SegmentRecord(
                codec=codec.name,
                extradata=codec.extradata or b"",
                columns=stream.width,
                rows=stream.height,
                rotation_deg=rotation_deg,
                mirrored=mirrored,
                times_in_decoding_order=has_no_presentation_times(container, stream),
                pixel_format=codec.pix_fmt or "",
                bits_per_coded_sample=codec.bits_per_coded_sample,
                codec_tag=codec.codec_tag if codec.codec_tag.isprintable() else "",
                origin=pb.Origin(recording=recording.id, name=name),
            )
            for packets in cut(_packets(container, stream, recording)):
                segment = pb.SegmentRecord(packets=packets, time_ms=packets[0].time_us // 1000)
                segment.MergeFrom(template)
                segment.origin.offset_ms = segment.time_ms - recording.start_ms
                yield segment
    except (InputError, OSError) as error:
        # It opened when it was planned, so the disk has gone, and a later run can resume.
        raise UnavailableError(f"{recording.path} can no longer be read ({error})") from error


def _packets(container: InputContainer, stream: VideoStream, recording: Recording) -> Iterator[pb.Packet]:
    flaws = Flaws()
    for packet, time_us, hidden in timed(container, stream, flaws):
        utc_us = recording.start_ms * 1000 + time_us
        yield pb.Packet(
            data=bytes(packet),
            time_us=utc_us,
            key_frame=packet.is_keyframe,
            hidden=hidden,
            position=recording.place.at(utc_us // 1000),
        )
    for flaw in flaws.described(container, stream):
        _warn_once(recording.path, flaw)


@lru_cache(1024)
def _warn_once(path: Path, flaw: str) -> None:
    """One command may read a file again, to draw on it or to keep it."""
    logger.warning("warning: %s: %s", path, flaw)


def cut(packets: Iterable[pb.Packet]) -> Iterator[list[pb.Packet]]:
    """A segment that holds a key frame starts with one, so decoding can resume from it."""
    segment: list[pb.Packet] = []
    earliest_us = latest_us = 0
    for packet in packets:
        earliest_us, latest_us = min(earliest_us, packet.time_us), max(latest_us, packet.time_us)
        if segment and (
            latest_us - earliest_us >= _SEGMENT_US or (packet.key_frame and not segment[-1].key_frame)
        ):
            yield segment
            segment = []
        if not segment:
            earliest_us = latest_us = packet.time_us
        segment.append(packet)
    if segment:
        yield segment


def _orientation(recording: Recording) -> tuple[int, bool]:
    """The turn, and whether to mirror after it. PyAV shows these only on a frame, so one is decoded here."""
    with open_video(recording.path) as container:
        stream = video_stream(container)
        for packet in chain(readable(container, stream), [None]):
            with suppress(av.FFmpegError):
                for frame in stream.decode(packet):
                    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
                        return 0, False
                    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
                    mirrored = a * d < b * c
                    return round(
                        math.degrees(math.atan2(-b, -a if mirrored else a)) / 90
                    ) * 90 % 360, mirrored
    return 0, False
