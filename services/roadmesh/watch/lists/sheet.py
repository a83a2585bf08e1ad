"""Entries from a CSV file, or from a bare list of plates."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache, partial
from itertools import islice
from typing import TextIO

from roadmesh.domain.dates import DateEvidence, DateOrder
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import PLATE_HEADINGS, plate_key
from roadmesh.domain.sheets import as_written
from roadmesh.domain.table import MAX_TITLE_LINES, NoHeaderError, lines_of, read_rows
from roadmesh.domain.times import now_ms
from roadmesh.store.watchlists.pages import Entry
from roadmesh.watch.lists.cells import plate_in
from roadmesh.watch.lists.entries import checked_entry
from roadmesh.watch.lists.expiry import parse_expiry

_REQUIRED = {"plate": (*PLATE_HEADINGS, "plates", "tag", "tag number", "reg", "reg no", "lpn", "license")}
_OPTIONAL = {
    "owner": ("entry owner", "requested by", "requester", "added by", "officer", "agency", "unit", "contact"),
    "reason": ("reasons", "description", "category", "case", "case number", "comment", "comments", "notes"),
    "expires": (
        *("expiry", "expiry date", "expiration", "expiration date", "expires at", "expires on", "expire"),
        *("expire date", "expiry time", "expiration time", "expires utc", "exp date", "date of expiry"),
        *("valid until", "valid to", "valid through", "until", "end date", "end"),
    ),
}
NAMES = [*_REQUIRED, *_OPTIONAL]

_AROUND_A_CELL = ' \t\r\n,;"'
_SEPARATOR = re.compile("[,;\t]")
_USUAL_KEY_CHARS = 11

Reject = Callable[[int, str], None]
Rows = Iterator[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class Reading:
    """What the user says of a file. The owner, reason and expiry are for rows that give none."""

    owner: str = ""
    reason: str = ""
    expires_ms: int = 0
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    headings: Mapping[str, str] = field(default_factory=dict)


def read_entries(file: TextIO, reading: Reading, reject: Reject) -> Iterator[Entry]:
    """With those that have expired. It reads the file twice, first to settle the order of its dates."""
    order = _surveyed(_rows(file, reading, lambda line, cause: None), reading)
    expiry_ms = lru_cache(2**14)(partial(parse_expiry, zone=reading.zone, order=order, from_ms=now_ms()))
    for line, cells in _rows(file, reading, reject):
        try:
            yield checked_entry(
                plate_in(cells["plate"]),
                as_written(cells.get("owner", "")) or reading.owner,
                as_written(cells.get("reason", "")) or reading.reason,
                expiry_ms(cells["expires"]) if cells.get("expires") else reading.expires_ms,
            )
        except InputError as error:
            reject(line, str(error))


def _surveyed(rows: Rows, reading: Reading) -> DateOrder | None:
    dates, defaults = DateEvidence(), {"reason": reading.reason, "expires": reading.expires_ms}
    for _, cells in rows:
        if lacking := [name for name, default in defaults.items() if not (default or name in cells)]:
            raise InputError(
                f"no column for {' or '.join(lacking)}; give --{' and --'.join(lacking)} for every row, "
                f"or name the column with --column {lacking[0]}=HEADING"
            )
        if reading.date_order or "expires" not in cells:
            break
        dates.add(" ".join(cells["expires"].split()))
    return reading.date_order or dates.order()


def _rows(file: TextIO, reading: Reading, reject: Reject) -> Rows:
    file.seek(0)
    try:
        yield from read_rows(file, _REQUIRED, _OPTIONAL, reject, headings=reading.headings)
    except NoHeaderError:
        top = islice(_bare_lines(file), MAX_TITLE_LINES)
        if reading.headings or any(_SEPARATOR.search(text) for _, text in top):
            raise
        yield from _bare_rows(file, reject)


def _bare_rows(file: TextIO, reject: Reject) -> Rows:
    has_begun = False
    for line, text in _bare_lines(file):
        if has_begun := has_begun or _is_usual_plate(text):
            yield line, {"plate": text}
        else:
            reject(line, f"{text[:60]!r} looks like a title; if it is a plate, put a line `plate` above it")


def _bare_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    file.seek(0)
    lines = (line.strip(_AROUND_A_CELL) for line in lines_of(file))
    return ((number, text) for number, text in enumerate(lines, 1) if text.strip())


def _is_usual_plate(text: str) -> bool:
    has_word = re.search(r"[^\W\d]{5}", text) and re.search("[a-z]", text) and " " in text
    return any(map(str.isdigit, text)) and len(plate_key(text)) <= _USUAL_KEY_CHARS and not has_word
