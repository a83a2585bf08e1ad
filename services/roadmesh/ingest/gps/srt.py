"""The telemetry that DJI drones write as SubRip subtitles. Each model spells it differently."""

import re
from datetime import datetime, timedelta

from roadmesh.ingest.gps.log import Fix, GpsLog

CUE = re.compile(r"(?<!\d)(\d{1,3}):(\d\d):(\d\d)[,.](\d{1,3})[ \t]*-->")

# A number must be followed by something on its line, or it may be the stump of one in a cut-off cue.
_VALUE = r"\s*[:=]\s*([-+]?\d{1,9}+(?:[.,]\d+)?+)(?=[ \t\r]*[\],;<]|[ \t]+\w)"
_LAT = re.compile(r"\blat(?:[it]{1,4}ude)?" + _VALUE)
_LON = re.compile(r"\b(?:long?(?:[it]{1,4}ude)?|lng)" + _VALUE)
_YAW = re.compile(
    r"\bgb_yaw" + _VALUE + r"|\bg\.pry\s*\([^,()]*,[^,()]*,\s*([-+]?\d{1,3}(?:\.\d+)?)[^,()]*\)"
)
_NUMBER = r"\s*([-+]?\d{1,9}(?:\.\d+)?)\s*"
_UNLABELLED = re.compile(rf"\b(?:gps|rtk)\s*\({_NUMBER},{_NUMBER}(?:,([^()]*))?\)")
_CLOCK = re.compile(r"\b((?:19|20)\d\d)[-./](\d\d?)[-./](\d\d?)[ t]+(\d\d?):(\d\d):(\d\d)(?:[,.:](\d{1,3}))?")


def parse_srt(text: str) -> GpsLog:
    parts = CUE.split(text.lower())
    cues = [(_offset_ms(*parts[i : i + 4]), parts[i + 4]) for i in range(1, len(parts), 5)]
    triples = [_UNLABELLED.search(body) if "gps" in body or "rtk" in body else None for _, body in cues]
    lat_first, notes = _order([triple for triple in triples if triple])
    began = None
    fixes = []
    for (offset_ms, body), triple in zip(cues, triples, strict=True):
        clock = _clock(body)
        if clock and not began:
            began = clock - timedelta(milliseconds=offset_ms)
        # With no brackets to close a value, the end of its line does.
        fields = body if "[" in body else body.replace("\n", ";")
        if triple:
            lat, lon = (triple[1], triple[2]) if lat_first else (triple[2], triple[1])
        elif (lat_match := _LAT.search(fields)) and (lon_match := _LON.search(fields)):
            lat, lon = lat_match[1], lon_match[1]
        else:
            continue
        if began and not clock:
            clock = began + timedelta(milliseconds=offset_ms)
        yaw = _YAW.search(body) if "gb_yaw" in body or "g.pry" in body else None
        yaw_deg = _number(yaw[1] or yaw[2]) % 360 if yaw else None
        fixes.append(Fix(_number(lat), _number(lon), clock, offset_ms, yaw_deg))
    return GpsLog("DJI SRT", tuple(fixes), began, notes)


def _order(triples: list[re.Match[str]]) -> tuple[bool, tuple[str, ...]]:
    """Whether latitude comes first in `GPS(a,b,c)`, with a note where the values do not settle it."""
    pairs = [pair for t in triples if any(pair := (abs(float(t[1])), abs(float(t[2]))))]
    if not pairs:
        return False, ()
    votes = sum((b > 90) - (a > 90) for a, b in pairs)
    # One wild cue does not turn a whole flight round.
    if abs(votes) * 10 >= len(pairs):
        return votes > 0, ()
    # Models that end with a height in metres put latitude first; those with a satellite count, longitude.
    lat_first = any((t[3] or "").strip().endswith("m") for t in triples)
    first = "latitude" if lat_first else "longitude"
    return lat_first, (f"GPS(a,b,c) is not labelled; read as {first} first, as DJI writes this layout",)


def _offset_ms(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    return (int(hours) * 3600 + int(minutes) * 60 + int(seconds)) * 1000 + int(fraction.ljust(3, "0"))


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _clock(body: str) -> datetime | None:
    match = _CLOCK.search(body)
    if not match:
        return None
    year, month, day, hour, minute, second, ms = map(int, match.groups("0"))
    if "." in match[0][-4:]:  # After a point it is a fraction; after a comma, a count of milliseconds.
        ms = int((match[7] or "0").ljust(3, "0"))
    try:
        return datetime(year, month, day, hour, minute, second, ms * 1000)  # noqa: DTZ001
    except ValueError:
        return None
