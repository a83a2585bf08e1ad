"""Reads a GPS file of any format, or the telemetry inside a video, told by its content."""

import re
import stat
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.ingest.folders import VIDEO_SUFFIXES
from roadmesh.ingest.gps.embedded import read_embedded
from roadmesh.ingest.gps.gpx import parse_gpx
from roadmesh.ingest.gps.log import MAX_GPS_BYTES, GpsLog
from roadmesh.ingest.gps.nmea import parse_nmea
from roadmesh.ingest.gps.srt import CUE, parse_srt

_HEAD_BYTES = 65_536
_SIGNS = (
    (re.compile(r"<gpx[\s>]"), parse_gpx),
    (re.compile(r"\$[A-Z]{2}(?:RMC|GGA|GLL|GSV|GSA|VTG|ZDA|TXT),|G[NP]RMC,\d{6}", re.IGNORECASE), parse_nmea),
    (CUE, parse_srt),
)
# MP4 or MOV, AVI, Matroska.
_CONTAINER = re.compile(rb".{4}ftyp|RIFF.{4}AVI |\x1aE\xdf\xa3", re.DOTALL)


class NoTelemetryError(InputError):
    """A video like most, with no GPS in it."""


def read_gps(path: Path, assume: Collection[str] = (), is_video: bool = False) -> GpsLog:
    """The valid fixes of a file. There may be none: see `require_fixes`."""
    try:
        if is_video or _is_video(path):
            if log := read_embedded(path, assume):
                return _valid(log)
            raise NoTelemetryError(
                "no position in this video: it holds no NMEA or DJI subtitles. "
                "Binary GPS data, as GoPro, Garmin and Viofo write, must be exported to GPX first"
            )
        text = _text(path)
        parse = _parser(text[:_HEAD_BYTES]) or _parser(text)
        if parse is None:
            raise InputError("not a GPX, NMEA or DJI SRT file in UTF-8, so it holds no position")
        return _valid(parse_srt(text, assume) if parse is parse_srt else parse(text))
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def require_fixes(path: Path, log: GpsLog) -> GpsLog:
    if not log.fixes:
        cause = "; ".join(log.notes) or "the receiver had no valid GPS fix, or none was recorded"
        raise InputError(f"{path}: no position in this {log.format} file: {cause}")
    return log


def looks_like_gps(path: Path) -> bool:
    """Judged from the head of the file, so that a folder of other things is passed over quickly."""
    try:
        with path.open("rb") as file:
            return _parser(file.read(_HEAD_BYTES).decode(errors="replace")) is not None
    except OSError:
        return False


def _is_video(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in VIDEO_SUFFIXES or bool(_CONTAINER.match(file.read(12)))


def _text(path: Path) -> str:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise InputError("is a folder, not a GPS file")
    with path.open("rb") as file:
        data = b"" if status.st_size > MAX_GPS_BYTES else file.read(MAX_GPS_BYTES + 1)
    if max(status.st_size, len(data)) > MAX_GPS_BYTES:
        raise InputError(f"a GPS file may be at most {MAX_GPS_BYTES:,} bytes; split it")
    if not data:
        raise InputError("the file is empty, so it holds no position")
    return data.decode("utf-8-sig", errors="replace")


def _parser(text: str) -> Callable[[str], GpsLog] | None:
    return next((parse for sign, parse in _SIGNS if sign.search(text)), None)


def _valid(log: GpsLog) -> GpsLog:
    """Without 0,0, which receivers write for no fix, and without what is off the globe."""
    fixes, faults = [], []
    for fix in log.fixes:
        try:
            if check_position(fix.lat, fix.lon) != (0, 0):
                fixes.append(fix)
        except InputError as error:
            faults.append(error)
    notes = (f"{len(faults)} of {len(log.fixes)} points are left out: {faults[0]}",) if faults else ()
    return replace(log, fixes=tuple(fixes), notes=log.notes + notes)
