"""NMEA 0183, bare or with anything before each sentence, such as BlackVue's `[milliseconds]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pynmea2

from roadmesh.ingest.gps.log import DAY_MS, Fix, GpsLog

# No talker begins with P: Garmin's own $PGRMC is not an RMC sentence. Thinkware leaves out the $.
_SENTENCE = re.compile(
    r"(?:\[(\d{13})\])?((?:\$[A-OQ-Z][A-Z]|G[ABLNP])(?:RMC|GGA|GLL|ZDA),[-\w.,]*+(?:\*[0-9A-F]{2}|(?!\*)))",
    re.ASCII | re.IGNORECASE,
)
_PREFIX = re.compile(r"\[(\d{13})\]")
_TIME = re.compile(r"([01]\d|2[0-3])([0-5]\d)([0-5]\d(?:\.\d*)?)")
_DEGREES = re.compile(r"(\d{1,3})([0-5]\d(?:\.\d*)?)")
# A receiver with no fix may report a default date, so only a time this near the first fix is believed.
_LONGEST_WAIT_FOR_FIX = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class _Sentence:
    kind: str
    time_of_day_ms: int
    midnight: datetime | None
    position: tuple[float, float] | None
    camera_clock_ms: int | None

    @property
    def clock(self) -> datetime | None:
        return self.midnight and self.midnight + timedelta(milliseconds=self.time_of_day_ms)


def parse_nmea(text: str) -> GpsLog:
    """Fixes come from RMC, the one sentence with position, date and time; failing that GGA, then GLL."""
    sentences = list(_sentences(text))
    for kind in ("RMC", "GGA", "GLL"):
        if found := list(_fixes(sentences, kind)):
            fixes = tuple(dict.fromkeys(fix for fix, _ in found))
            return GpsLog("NMEA", fixes, _began(text, sentences, *found[0]))
    return GpsLog("NMEA", ())


def _fixes(sentences: list[_Sentence], kind: str) -> Iterator[tuple[Fix, _Sentence]]:
    """A sentence with no date takes it from the last one that had, or else the first that will."""
    elapsed_ms = list(_past_midnights(sentences))
    dated = [s.clock if s.position or s.kind == "ZDA" else None for s in sentences]
    if not any(dated):
        dated = [s.clock for s in sentences]
    anchor = next(((clock, ms) for clock, ms in zip(dated, elapsed_ms, strict=True) if clock), None)
    for sentence, clock, ms in zip(sentences, dated, elapsed_ms, strict=True):
        if clock:
            anchor = clock, ms
        if sentence.kind != kind or not sentence.position:
            continue
        if anchor:
            yield Fix(*sentence.position, anchor[0] + timedelta(milliseconds=ms - anchor[1])), sentence
        else:
            yield Fix(*sentence.position, offset_ms=ms), sentence


def _past_midnights(sentences: list[_Sentence]) -> Iterator[int]:
    """Times of day that count on through midnight."""
    last_ms = sentences[0].time_of_day_ms if sentences else 0
    for sentence in sentences:
        now_ms = sentence.time_of_day_ms + round((last_ms - sentence.time_of_day_ms) / DAY_MS) * DAY_MS
        if sentence.position:
            last_ms = now_ms
        yield now_ms


def _began(text: str, sentences: list[_Sentence], first: Fix, source: _Sentence) -> datetime | None:
    if first.clock is None:
        return None
    if source.camera_clock_ms is not None and (prefix := _PREFIX.search(text)):
        waits = [timedelta(milliseconds=source.camera_clock_ms - int(prefix[1]))]
    else:
        waits = [first.clock - s.clock for s in sentences[: sentences.index(source)] if s.clock]
    return first.clock - max([timedelta(0), *(wait for wait in waits if wait <= _LONGEST_WAIT_FOR_FIX)])


def _sentences(text: str) -> Iterator[_Sentence]:
    for match in _SENTENCE.finditer(text):
        try:
            message = pynmea2.parse(match[2])
            kind = message.sentence_type
            # pynmea2 hands back the text of a field that it cannot convert, and truncates fractions.
            field = dict.fromkeys(message.name_to_idx, "")
            field.update(zip(message.name_to_idx, map(str.upper, message.data), strict=False))
            if kind == "RMC" and "*" not in match[2] and len(field["datestamp"]) < 6:
                continue  # Cut off.
            if time := _TIME.fullmatch(field["timestamp"]):
                time_ms = round((int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3])) * 1000)
                prefix = int(match[1]) if match[1] else None
                yield _Sentence(kind, time_ms, _midnight(kind, field), _position(kind, field), prefix)
        except (ValueError, OverflowError):
            continue


def _midnight(kind: str, field: dict[str, str]) -> datetime | None:
    if kind == "ZDA" and 1980 <= int(field["year"]) < 2200:
        return datetime(int(field["year"]), int(field["month"]), int(field["day"]), tzinfo=UTC)
    if kind == "RMC" and len(date := field["datestamp"]) == 6:
        year = 1980 + (int(date[4:]) - 80) % 100  # GPS time begins in 1980.
        return datetime(year, int(date[2:4]), int(date[:2]), tzinfo=UTC)
    return None


def _position(kind: str, field: dict[str, str]) -> tuple[float, float] | None:
    if kind == "ZDA" or (field["gps_qual"] in ("", "0") if kind == "GGA" else field["status"] != "A"):
        return None
    lat = _degrees(field["lat"], field["lat_dir"], ("N", "S"))
    lon = _degrees(field["lon"], field["lon_dir"], ("E", "W"))
    return None if lat == lon == 0 else (lat, lon)


def _degrees(text: str, hemisphere: str, hemispheres: tuple[str, str]) -> float:
    match = _DEGREES.fullmatch(text)
    if not match or hemisphere not in hemispheres:
        raise ValueError(text)
    degrees = round(int(match[1]) + float(match[2]) / 60, 9)
    return degrees if hemisphere == hemispheres[0] else -degrees
