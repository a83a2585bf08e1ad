"""What a file's name tells: when it was recorded, and by which of a device's lenses."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from roadmesh.domain.errors import InputError

_DATE = r"(?<!\d)(?P<year>(?:19[89]|20\d)\d)[-_. ]?(?P<month>[01]\d)[-_. ]?(?P<day>[0-3]\d)"
_SHORT_DATE = r"(?P<year>\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)"
_PACKED_TIME = r"(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?P<second>[0-5]\d)"
_SPELT_TIME = r"(?P<hour>[0-2]?\d)[-_.:h ](?P<minute>[0-5]\d)[-_.:m ](?P<second>[0-5]\d)s?"
_FRACTION = r"(?:\.?(?P<ms>\d{3})(?:\d{3})?)?(?!\d)"
_HALF = r"(?:[\s_]?(?P<half>[ap])m(?![a-z]))?"
_OFFSET = r"(?P<named>[-_ ]?(?:utc|gmt))?(?P<offset>[-+](?:0\d|1[0-4])[:_-]?(?:00|30|45))(?!\d)"
_ZONE = rf"(?:{_OFFSET}|(?P<zone>z|[-_ ]?(?:utc|gmt)(?![-+]\d))(?![a-z]))?"
_BETWEEN = r"(?P<between>[-_. t]{0,3}|[ _]at[ _])"
_SPELLINGS = tuple(
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        _DATE + _BETWEEN + _PACKED_TIME + _FRACTION + _HALF + _ZONE,
        _DATE + _BETWEEN + _SPELT_TIME + _FRACTION + _HALF + _ZONE,
        # Without seconds, only with separators: 20260301_0012 is the twelfth clip of the day.
        _DATE + _BETWEEN + r"(?P<hour>[0-2]\d)[-.:h](?P<minute>[0-5]\d)(?![-.:]?\d)" + _HALF + _ZONE,
        # Six digits could as well be day first, so only in Mio's and Nextbase's names.
        rf"^(?:FILE|EMER|PARK){_SHORT_DATE}-{_PACKED_TIME}(?!\d)",
        rf"^{_SHORT_DATE}_{_PACKED_TIME}(?=_\d{{3}}_[FRB][HL])",
    )
)
# Recorders put up to three folders, such as channel and hour, between the date and the file.
_DATED_FOLDER = re.compile(_DATE + "/(?:[^/]*/){0,3}" + _SPELT_TIME + _FRACTION + "[^/]*$")

_FIELDS = {
    "Y": r"(?:19|20)\d\d",
    "j": r"\d{3}",
    "f": r"\d{1,6}",
    "b": r"[a-z]{3}",
    "a": r"[a-z]{3}",
    "B": r"[a-z]{3,9}",
    "A": r"[a-z]{6,9}",
    "p": r"[ap]m",
    "z": r"(?:(?-i:Z)|[-+]\d\d:?\d\d)",
    "s": r"(?<!\d)\d{10}(?:\d{3})?(?!\d)",
    "%": "%",
} | dict.fromkeys("ymdHIMS", r"\d\d")

_VIEW_WORD = re.compile(r"(?<![a-z])(front|rear|back$|interior|cabin)(?![a-z])")
_VIEW_LETTER = re.compile(r"\d[-_]?[A-Z]?([FRI])$|\d_([FR])[HL]$")
_CHANNEL = re.compile(r"(?<![a-z])(?:ch|channel|cam|camera)[-_ ]?0*(\d{1,3})(?!\d)")
_VIEWS = {"F": "front", "R": "rear", "I": "interior", "back": "rear", "cabin": "interior"}


class NamePattern:
    """strptime codes, and %s for seconds or milliseconds since 1970, found anywhere in a path."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S")
        pieces = re.split(r"%(.?)", self._pattern)
        codes = [code for code in pieces[1::2] if code != "%"]
        for code in codes:
            if code not in _FIELDS or codes.count(code) > 1:
                raise InputError(f"--name-pattern: %{code} is {'repeated' if code in _FIELDS else 'unknown'}")
        self._since_1970 = "s" in codes
        if not self._since_1970 and not all({*codes} & {*part} for part in ("Yy", "mbBj", "dj", "HI")):
            raise InputError(
                f"--name-pattern: {pattern!r} needs a year, month, day and hour, as in %Y%m%d_%H%M%S"
            )
        regex = re.escape(pieces[0])
        for i in range(1, len(pieces), 2):
            field = _FIELDS[pieces[i]]
            # A leading zero may be missing only where something marks both ends of the number.
            if pieces[i] in "mdHI" and (pieces[i - 1] or i == 1) and pieces[i + 1]:
                field = r"(?:\d\d|(?<!\d)\d)"
            regex += f"(?P<s>{field})" if pieces[i] == "s" else field
            regex += re.escape(pieces[i + 1])
        self._regex = re.compile(f"(?=({regex}))", re.IGNORECASE)

    def find(self, path: Path) -> datetime | None:
        text = "/".join(path.absolute().parts[-1 - self._pattern.count("/") :])
        # A match that starts in the middle of a number is the last resort.
        for match in sorted(self._regex.finditer(text), key=lambda m: text[: m.start()][-1:].isdigit()):
            if self._since_1970:
                return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(match["s"].ljust(13, "0")))
            try:
                return datetime.strptime(match[1], self._pattern)  # noqa: DTZ007
            except ValueError:
                continue
        return None


def time_in_name(path: Path) -> datetime | None:
    """The first time spelt year first. It has a zone only if the name gives one."""
    matches = [match for spelling in _SPELLINGS for match in spelling.finditer(path.stem)]
    matches = matches or list(_DATED_FOLDER.finditer(path.absolute().as_posix()))
    for match in sorted(matches, key=re.Match.start):
        try:
            return _moment(match.groupdict(""))
        except ValueError:
            continue
    return None


def without_time(path: Path) -> str:
    """What stays alike from one file of a series to the next."""
    stem = path.stem
    for spelling in _SPELLINGS:
        stem = spelling.sub("", stem)
    return f"{path.parent}/{stem}"


def view(path: Path) -> str | None:
    """`front`, `rear`, `interior` or a recorder's channel number, where the name or its folder says."""
    if word := _VIEW_WORD.search(path.stem.lower()) or _VIEW_WORD.fullmatch(path.parent.name.lower()):
        return _VIEWS.get(word[1], word[1])
    if letter := _VIEW_LETTER.search(path.stem):
        return _VIEWS[letter[1] or letter[2]]
    # Alone, cam_1 and cam_2 may as well be the first and second file of one camera.
    channel = _CHANNEL.search(without_time(path).rpartition("/")[2].lower())
    return channel[1] if channel and time_in_name(path) else None


def natural_key(path: Path) -> list[list[str | int]]:
    """Sorts clip2 before clip10."""
    parts = (re.split(r"([0-9]+)", part.casefold()) for part in (*path.parent.parts, path.stem))
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(pieces)] for pieces in parts]


def _moment(field: dict[str, str]) -> datetime:
    hour = int(field["hour"])
    if field.get("half") and hour <= 12:
        hour = hour % 12 + (12 if field["half"] in "pP" else 0)
    offset = field.get("offset", "")
    # Outside ISO 8601, what follows a hyphen is a counter or the time at which the file ends.
    if offset.startswith("-") and not field["named"] and field["between"] not in ("T", "t"):
        offset = ""
    zone = "Z" if field.get("zone") else offset and f"{offset[:3]}:{offset[-2:]}"
    century = "20" if len(field["year"]) == 2 else ""
    date = f"{century}{field['year']}-{field['month']}-{field['day']}"
    time = f"{hour:02}:{field['minute']}:{field.get('second') or '00'}.{field.get('ms') or '000'}"
    return datetime.fromisoformat(f"{date}T{time}{zone}")
