"""The telemetry that DJI drones write as SubRip subtitles. Each model spells it differently."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from roadmesh.ingest.gps.log import Fix, GpsLog

CUE = re.compile(r"(?<!\d)(\d{1,3}):(\d\d):(\d\d)[,.](\d{1,3})[ \t]*-->")

# A number must be followed by something on its line, or it may be the stump of one in a cut-off cue.
_VALUE = r"\s*[:=]\s*([-+]?\d{1,9}+(?:[.,]\d+)?+)(?=[ \t\r]*[\],;<]|[ \t]+\w)"
_LAT = re.compile(r"\b(?:gps_?)?lat(?:[ait]{1,4}u?[dt]e?)?" + _VALUE)
_LON = re.compile(r"\b(?:gps_?)?(?:lo(?:ng?|n?g?[ait]{1,4}u?[dt]e?)|lng)" + _VALUE)
_YAW = re.compile(
    r"\bgb_yaw" + _VALUE + r"|\bg\.pry\s*\([^,()]*,[^,()]*,\s*([-+]?\d{1,3}(?:\.\d+)?)[^,()]*\)"
)
_NUMBER = r"\s*([-+]?\d{1,9}(?:\.\d+)?)\s*"
_UNLABELLED = re.compile(rf"\b(?:gps|rtk)\s*\({_NUMBER},{_NUMBER}(?:,([^()]*))?\)")
_CLOCK = re.compile(r"\b((?:19|20)\d\d)[-./](\d\d?)[-./](\d\d?)[ t]+(\d\d?):(\d\d):(\d\d)(?:[,.:](\d{1,3}))?")
# About a kilometre.
_NEAR_ZERO_DEG = 0.01


def parse_srt(text: str, assume: Collection[str] = ()) -> GpsLog:
    parts = CUE.split(text)
    cues = [(_offset_ms(*parts[i : i + 4]), parts[i + 4]) for i in range(1, len(parts), 5)]
    return parse_cues(cues, assume)


def parse_cues(cues: Sequence[tuple[int, str]], assume: Collection[str] = ()) -> GpsLog:
    """From each cue's milliseconds after the first frame, and its text."""
    began = None
    fixes, triples = [], []
    for number, (offset_ms, text) in enumerate(cues, 1):
        body = text.lower()
        clock = _clock(body)
        if clock and not began:
            began = clock - timedelta(milliseconds=offset_ms)
        if triple := _UNLABELLED.search(body) if "gps" in body or "rtk" in body else None:
            triples.append(triple)
        if not (pair := (triple[1], triple[2]) if triple else _labelled(body, number == len(cues))):
            continue
        if began and not clock:
            clock = began + timedelta(milliseconds=offset_ms)
        yaw = _YAW.search(body) if "gb_yaw" in body or "g.pry" in body else None
        yaw_deg = _number(yaw[1] or yaw[2]) % 360 if yaw else None
        fixes.append((Fix(_number(pair[0]), _number(pair[1]), clock, offset_ms, yaw_deg), bool(triple)))
    lat_first, notes = _order(triples, assume)
    labelled = [abs(fix.lat) for fix, is_triple in fixes if fix.lat and not is_triple]
    if is_mislabelled := len(labelled) > 1 and all(90 < lat <= 180 for lat in labelled):
        notes += ("its latitudes are beyond 90, so they are taken for the longitudes",)
    ordered = [
        replace(fix, lat=fix.lon, lon=fix.lat) if (not lat_first if is_triple else is_mislabelled) else fix
        for fix, is_triple in fixes
    ]
    return GpsLog("DJI SRT", _without_half_fixes(ordered), began, notes)


def _labelled(body: str, is_last: bool) -> tuple[str, str] | None:
    # With no brackets to close a value, the end of its line does.
    fields = body if "[" in body else body.replace("\n", ";")
    if not ((lat := _LAT.search(fields)) and (lon := _LON.search(fields))):
        return None
    before, last = sorted((lat, lon), key=re.Match.end)
    # An editor may have put a line's end after the stump.
    if (
        is_last
        and body[last.end() :].lstrip(" \t\r").startswith("\n")
        and _decimals(last[1]) < _decimals(before[1])
    ):
        return None
    return lat[1], lon[1]


def _decimals(number: str) -> int:
    return len(number.replace(",", ".").partition(".")[2])


def _order(triples: list[re.Match[str]], assume: Collection[str]) -> tuple[bool, tuple[str, ...]]:
    """Whether latitude comes first in `GPS(a,b,c)`, with a note where nothing settles it."""
    pairs = [pair for t in triples if any(pair := (float(t[1]), float(t[2])))]
    votes = sum((abs(b) > 90) - (abs(a) > 90) for a, b in pairs)
    # One wild cue does not turn a whole flight round.
    if votes and abs(votes) * 10 >= len(pairs):
        return votes > 0, ()
    if not pairs or "lat-first" in assume or "lon-first" in assume:
        return "lat-first" in assume, ()
    # Models that end with a height in metres put latitude first; those with a satellite count, longitude.
    lat_first = any((t[3] or "").strip().endswith("m") for t in triples)
    first, other = ("latitude", "lon-first") if lat_first else ("longitude", "lat-first")
    note = f"GPS(a,b,c) is not labelled; read as {first} first, as DJI writes this layout"
    return lat_first, (f"{note}. If the place is wrong, give --assume {other}",)


def _without_half_fixes(fixes: list[Fix]) -> tuple[Fix, ...]:
    """One coordinate of exactly 0 is no fix either, unless the flight is on the equator or the meridian."""
    if not (whole := [fix for fix in fixes if fix.lat and fix.lon]):
        return tuple(fixes)
    on_equator = any(abs(fix.lat) < _NEAR_ZERO_DEG for fix in whole)
    on_meridian = any(abs(fix.lon) < _NEAR_ZERO_DEG for fix in whole)
    return tuple(fix for fix in fixes if (fix.lat or on_equator) and (fix.lon or on_meridian))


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
