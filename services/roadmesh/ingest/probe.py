"""Opens a video file, and finds out what can be known of it without decoding it."""

import hashlib
import re
import stat
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from roadmesh.domain.errors import InputError
from roadmesh.ingest.duration import duration_by_count_ms, duration_by_tail_ms, worth_seeking
from roadmesh.ingest.fragments import mended
from roadmesh.ingest.packets import MPEG_STREAMS

ANNOTATED = "Annotated by roadmesh"
"""The comment in the videos that roadmesh draws, which are not footage."""
_HASHED_BLOCKS = 16
_BLOCK_BYTES = 256 * 1024
_PLAYLIST = re.compile(rb"(?:\xef\xbb\xbf)?(?:#EXTM3U|ffconcat |v=0\r?\n|\s*<(?:\?xml.*<)?MPD)", re.DOTALL)
_PLAYLIST_FORMATS = {"hls", "concat", "dash", "imf", "sdp"}
# FFmpeg draws text files as ANSI art.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_IMAGE_FORMATS = {"image2", "gif", "apng", "mjpeg", "fits"}
_IMAGE_BRANDS = {"avif", "heic", "heix", "mif1"}
_NOT_FILM = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
# Apple's tag comes first: it is the moment of capture, and survives an export.
_TIME_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date_recorded", "date")
# FFmpeg looks at 5 s or 5 MB. A stream that was joined between key frames may not state its size so soon.
_PATIENT = {"analyzeduration": str(300 * av.time_base), "probesize": str(100 * 2**20)}
_MATROSKA_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Video:
    path: Path
    content_hash: str
    duration_ms: int
    columns: int
    rows: int
    # From the metadata, as written: AVI's has no zone.
    created: datetime | None
    annotated: bool


def open_video(path: Path) -> InputContainer:
    """The caller closes it. Nothing but this one local file is read."""
    container = _open(path)
    if container.format.name in (*MPEG_STREAMS, "h264", "hevc") and not all(
        stream.codec_context and stream.width for stream in container.streams.video
    ):
        container.close()
        container = _open(path, **_PATIENT)
    try:
        if container.format.name in _IMAGE_FORMATS or container.format.name.endswith("_pipe"):
            # Motion JPEG and a photograph differ only in the number of pictures.
            with _open(path) as trial:
                if sum(bool(packet.size) for packet in islice(trial.demux(), 2)) < 2:
                    raise InputError("is a still image, not a video")
        video_stream(container)
    except (InputError, av.FFmpegError) as error:
        container.close()
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    return container


def video_stream(container: InputContainer) -> VideoStream:
    """The largest moving picture: not cover art, a thumbnail or a preview."""
    if container.format.name in _TEXT_FORMATS:
        raise InputError("is text, not a video")
    if container.format.name == "ico" or container.metadata.get("major_brand") in _IMAGE_BRANDS:
        raise InputError("is a still image, not a video")
    films = [stream for stream in container.streams.video if not stream.disposition & _NOT_FILM]
    if not films:
        raise InputError("holds only sound, no video" if container.streams.audio else "is not a video")
    readable = [stream for stream in films if stream.codec_context and stream.width and stream.height]
    if not readable:
        raise InputError("is not a video that can be decoded: it is damaged, or its codec is unknown")
    return max(readable, key=lambda stream: stream.width * stream.height)


def probe(path: Path) -> Video:
    try:
        with open_video(path) as container:
            stream = video_stream(container)
            columns, rows, created = stream.width, stream.height, _created(container, stream)
            annotated = container.metadata.get("comment") == ANNOTATED
            seeking = worth_seeking(container)
            duration_ms = (duration_by_tail_ms if seeking else duration_by_count_ms)(container, stream)
        if seeking and not duration_ms:
            with open_video(path) as container:
                duration_ms = duration_by_count_ms(container, video_stream(container))
        if duration_ms <= 0:
            raise InputError(f"{path}: the video has no frames")
        return Video(path, _content_hash(path), duration_ms, columns, rows, created, annotated)
    except (OSError, av.FFmpegError) as error:
        raise InputError(f"{path}: {error.strerror}") from None


def is_annotated(path: Path) -> bool:
    try:
        return probe(path).annotated
    except InputError:
        return False


def _open(path: Path, **options: str) -> InputContainer:
    playlist = InputError(f"{path}: is a playlist, not a video; name the files that it lists")
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path}: is not a regular file, so not a video")
        with path.open("rb") as file:
            head = file.read(1024)
        view = mended(path.absolute()) if head[4:8] == b"ftyp" else None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not head:
        raise InputError(f"{path}: the file is empty")
    if _PLAYLIST.match(head):
        raise playlist
    try:
        # An absolute path cannot be taken for a protocol, and `pattern_type` keeps a % in it literal.
        options |= {"protocol_whitelist": "file", "pattern_type": "none"}
        source = view or str(path.absolute())
        container = av.open(source, "r", container_options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        if head[4:8] == b"ftyp":
            cause = "the video is damaged: its index is missing, as when a recording is cut off"
        else:
            cause = f"is not a video, or is damaged ({error.strerror})"
        raise InputError(f"{path}: {cause}") from None
    if container.format.name in _PLAYLIST_FORMATS:
        container.close()
        raise playlist
    return container


def _created(container: InputContainer, stream: VideoStream) -> datetime | None:
    tags = {key.lower(): value.strip() for key, value in (stream.metadata | container.metadata).items()}
    for text in (tags.get(tag, "") for tag in _TIME_TAGS):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            continue
        # A bare date is no start, and a clock that was never set reads 1904, 1970 or Matroska's zero.
        if ":" in text and 1970 < moment.year < 2200 and moment != _MATROSKA_EPOCH:
            return moment
    return None


def _content_hash(path: Path) -> str:
    """Stored ids are made from this, so its result must never change."""
    size = path.stat().st_size
    hashed = hashlib.sha256(f"{size}\n".encode())
    with path.open("rb") as file:
        if size <= _HASHED_BLOCKS * _BLOCK_BYTES:
            hashed.update(file.read())
        else:
            for block in range(_HASHED_BLOCKS):
                file.seek(block * (size - _BLOCK_BYTES) // (_HASHED_BLOCKS - 1))
                hashed.update(file.read(_BLOCK_BYTES))
    return hashed.hexdigest()
