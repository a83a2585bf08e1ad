"""Telemetry that a camera writes as plain text inside its video file: NMEA, or DJI's subtitles."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Discard

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import to_ms
from roadmesh.ingest.gps.log import MAX_GPS_BYTES, Fix, GpsLog
from roadmesh.ingest.gps.nmea import parse_nmea
from roadmesh.ingest.gps.srt import parse_cues
from roadmesh.ingest.probe import open_video, video_stream

_TELEMETRY = re.compile(rb"(?:RMC|GGA|GLL|ZDA),|(?i:(?:gps|rtk) *\(|lat[a-z]* *[:=])")
# A pattern that begins with a literal is found many times faster in compressed video.
_SENTENCE = re.compile(rb",(?<=[A-Z]{2}(?:RMC|GGA|GLL|ZDA),)[-\w.,]{5,120}+(?:\*\w\w)?")
_BEFORE_COMMA = len("[1499588657666]$GPRMC")
_LONGEST_SENTENCE = 256
# Tracks that have held no telemetry after this much reading are something else.
_PATIENCE_BYTES = 64_000_000
# A second of 4K video, so that sentences between the frames are met.
_END_BYTES = 8_000_000
# Sentences that are this many and this close are one log, with no frames between them.
_BLOCK_SENTENCES, _BLOCK_GAP_BYTES = 16, 65_536
# A camera writes a fix within about a second of its time.
_STEADY_MS = 2000
_SAME_LENGTH_MS = 5000

# Milliseconds from the first frame, and text.
_Cue = tuple[int, str]


def read_embedded(path: Path, assume: Collection[str] = ()) -> GpsLog | None:
    """None if the video holds no telemetry in plain text."""
    try:
        with open_video(path) as container:
            duration_ms = (container.duration or 0) // 1000
            tracks = _text_tracks(container)
    except InputError as error:
        raise InputError(str(error).removeprefix(f"{path}: ")) from None
    void = None
    for cues in tracks:
        if (log := parse_cues(cues, assume)).fixes:
            return log
        if (log := parse_nmea("\n".join(text for _, text in cues))).fixes:
            return _against_video(log, cues, duration_ms)
        if any("RMC," in text or "GGA," in text for _, text in cues):
            void = log
    if void or not (text := _loose_sentences(path)):
        return void
    return _against_video(parse_nmea(text), [], duration_ms)


def _text_tracks(container: InputContainer) -> list[list[_Cue]]:
    """The subtitle and data tracks that hold telemetry."""
    tracks = {stream.index for stream in container.streams if stream.type not in ("video", "audio")}
    if not tracks:
        return []
    video = video_stream(container)
    zero_s = (video.start_time or 0) * (video.time_base or 0)
    if "mp4" in container.format.name:  # Its index leads past the pictures. Others must be read through.
        for stream in container.streams:
            stream.discard = Discard.default if stream.index in tracks else Discard.all
    cues = defaultdict(list)
    read_bytes = kept_bytes = 0
    with suppress(av.FFmpegError, IndexError):  # What comes before damage still serves.
        for packet in container.demux():
            read_bytes += packet.size
            if packet.stream.index in tracks and _TELEMETRY.search(data := bytes(packet)):
                time_s = (packet.pts or packet.dts or 0) * (packet.time_base or 0) - zero_s
                cues[packet.stream.index].append((round(time_s * 1000), _text(data)))
                kept_bytes += packet.size
            if kept_bytes > MAX_GPS_BYTES or (not cues and read_bytes > _PATIENCE_BYTES):
                break
    return list(cues.values())


def _text(sample: bytes) -> str:
    """Without the length that comes first in MP4, and with ASS's line breaks as real ones."""
    has_length = int.from_bytes(sample[:2]) <= len(sample) - 2 and sample[0] < ord("\t")
    return sample[2 * has_length :].decode("latin-1").replace("\\N", "\n") + "\n"


def _loose_sentences(path: Path) -> str:
    """Those in boxes, chunks, tags or between the frames, where each maker has a place of its own."""
    size = path.stat().st_size
    inner = (_END_BYTES, size - _END_BYTES)
    with path.open("rb") as file:
        found = dict(_sentences(file, 0, _END_BYTES)) if size > 2 * _END_BYTES else {}
        found |= _sentences(file, inner[1] if size > 2 * _END_BYTES else 0, size)
        if found and size > 2 * _END_BYTES and not _is_one_block(list(found), inner):
            found |= _sentences(file, *inner)
    return "\n".join(found[offset] for offset in sorted(found))


def _sentences(file: BinaryIO, start: int, end: int) -> Iterator[tuple[int, str]]:
    """With their offsets in the file."""
    left = MAX_GPS_BYTES // _LONGEST_SENTENCE
    for first in range(start, end, _END_BYTES):
        last, origin = min(first + _END_BYTES, end), file.seek(max(first - _BEFORE_COMMA, 0))
        data = file.read(last - origin + _LONGEST_SENTENCE)
        for match in _SENTENCE.finditer(data):
            if first <= origin + match.start() < last:
                text = data[max(match.start() - _BEFORE_COMMA, 0) : match.end()]
                yield origin + match.start(), text.decode("latin-1")
                if not (left := left - 1):
                    return


def _is_one_block(offsets: list[int], unread: tuple[int, int]) -> bool:
    return (
        len(offsets) >= _BLOCK_SENTENCES
        and all(after - before < _BLOCK_GAP_BYTES for before, after in pairwise(offsets))
        and (offsets[-1] + _BLOCK_GAP_BYTES < unread[0] or unread[1] < offsets[0] - _BLOCK_GAP_BYTES)
    )


def _against_video(log: GpsLog, cues: list[_Cue], duration_ms: int) -> GpsLog:
    """Finds where in the video the first fix lies: from the cues, or from a log as long as the video."""
    if not log.fixes:
        return log
    first, known = log.fixes[0], set(log.fixes)
    shown_ms: dict[Fix, int] = {}
    for offset_ms, text in cues:
        # A sample that holds a whole log may lie anywhere.
        fixes = parse_nmea(text).fixes
        if fixes and fixes[0] in known and _ms(fixes[-1]) - _ms(fixes[0]) <= _STEADY_MS:
            shown_ms.setdefault(fixes[0], offset_ms)
    leads_ms = [offset_ms - (_ms(fix) - _ms(first)) for fix, offset_ms in shown_ms.items()]
    lead_ms = median_low(leads_ms or [0])
    has_times = 2 * len(set(shown_ms.values())) > len(shown_ms)
    if has_times and median_low(abs(ms - lead_ms) for ms in leads_ms) <= _STEADY_MS:
        began = first.clock and first.clock - timedelta(milliseconds=lead_ms)
        return replace(log, began=began, lead_ms=(lead_ms, lead_ms))
    lead_ms = _ms(first) - to_ms(log.began) if log.began else 0
    spare_ms = duration_ms - lead_ms - (_ms(log.fixes[-1]) - _ms(first))
    if abs(spare_ms) <= _SAME_LENGTH_MS:
        return replace(log, lead_ms=(lead_ms, lead_ms + spare_ms))
    if duration_ms and -spare_ms > duration_ms:
        lasts = f"its fixes span {(duration_ms - spare_ms) / 1000:.0f} s, far longer than it plays"
        return replace(log, notes=(f"{lasts}; if it is a time-lapse, its times and positions are wrong",))
    return log


def _ms(fix: Fix) -> int:
    return to_ms(fix.clock) if fix.clock else fix.offset_ms or 0
