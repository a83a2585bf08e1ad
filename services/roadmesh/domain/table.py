"""CSV files as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from roadmesh.domain.errors import InputError

MAX_TITLE_LINES = 100
MAX_LINE_CHARS = 1_000_000

Columns = Mapping[str, Sequence[str]]
"""A column's name, and its other spellings. Where a file has several, the earliest here is used."""

_SEPARATORS = ",;\t"
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


class NoHeaderError(InputError):
    """No line near the top names the columns that are needed."""


def read_table(
    path: Path,
    required: Columns,
    optional: Columns,
    reject: Callable[[int, str], None] | None = None,
    one_of: Sequence[Sequence[str]] = ((),),
    headings: Mapping[str, str] = {},
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its stripped cells by column name. An absent column has no key.

    Headings match whatever their case, spaces and punctuation. A row that does not fit the header goes
    to `reject` with its line and the reason; without `reject` it is an InputError. `one_of` lists sets of
    optional columns, of which the header must have one whole. `headings` are the user's own for some
    columns, which the header must then have.
    """
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from read_rows(file, required, optional, reject, one_of, headings)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_rows(
    file: TextIO,
    required: Columns,
    optional: Columns,
    reject: Callable[[int, str], None] | None = None,
    one_of: Sequence[Sequence[str]] = ((),),
    headings: Mapping[str, str] = {},
) -> Iterator[tuple[int, dict[str, str]]]:
    """As `read_table`, for a file that is open. Its errors do not name the file."""

    def refuse(line: int, reason: str) -> None:
        raise InputError(f"line {line}: {reason}")

    columns = {name: (name, *others) for name, others in {**required, **optional}.items()}
    columns |= {name: (heading,) for name, heading in headings.items()}
    choices = [{name: columns[name] for name in (*required, *names, *headings)} for names in one_of]
    return _rows(lines_of(file), choices, columns, reject or refuse)


def lines_of(file: TextIO) -> Iterator[str]:
    try:
        while line := file.readline(MAX_LINE_CHARS + 1):
            if len(line) > MAX_LINE_CHARS:
                raise InputError(f"a line may have at most {MAX_LINE_CHARS:,} characters")
            yield line
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as CSV with the UTF-8 encoding") from None


def parse_headings(pairs: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """Reads each `NAME=HEADING`."""
    headings = {}
    for pair in pairs:
        name, _, heading = pair.partition("=")
        if name not in names or not heading.strip():
            raise InputError(f"{pair!r} is not NAME=HEADING; the names are {', '.join(names)}")
        headings[name] = heading
    return headings


def parse_number(text: str) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(plain) and math.isfinite(number := float(plain.replace(",", "."))):
        return number
    raise InputError(f"{text!r} is not a number")


def _rows(
    lines: Iterator[str], choices: Sequence[Columns], columns: Columns, reject: Callable[[int, str], None]
) -> Iterator[tuple[int, dict[str, str]]]:
    header_line, separator, header = _find_header(lines, choices)
    places = _places(header, columns)
    for name, place in places.items():
        if [_plain(heading) for heading in header].count(_plain(header[place])) > 1:
            raise InputError(f"line {header_line}: there are two columns for {name}; remove or rename one")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if header_line + reader.line_num > line:  # It has swallowed other rows.
                raise InputError(f"line {line}: a quotation mark is not closed") from None
            reject(line, f"not valid CSV ({error})")
            continue
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            reject(line, f"{len(cells)} cells under {len(header)} headings; quote any with {separator!r}")
            continue
        cells += [""] * (len(header) - len(cells))
        yield line, {name: cells[place] for name, place in places.items()}


def _find_header(lines: Iterator[str], choices: Sequence[Columns]) -> tuple[int, str, list[str]]:
    """Its line number, its separator and its headings."""
    missing, empty = list(choices[0]), True
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for number, line in islice(filled, MAX_TITLE_LINES + 1):
        empty = False
        for separator in _SEPARATORS:
            try:
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            for required in choices:
                found = _places(header, required)
                lacking = [name for name in required if name not in found]
                if not lacking:
                    return number, separator, [heading.strip() for heading in header]
                if found:
                    missing = min(missing, lacking, key=len)
    if empty:
        raise InputError("the file is empty")
    needed = "; or ".join(", ".join(required) for required in choices)
    spelt = {name: spellings[0] for required in choices for name, spellings in required.items()}
    missing = [name if spelt[name] == name else f"{name}={spelt[name]}" for name in missing]
    raise NoHeaderError(f"no column for {', '.join(missing)}; the header must name {needed}")


def _places(header: Sequence[str], columns: Columns) -> dict[str, int]:
    headings = [_plain(heading) for heading in header]
    places: dict[str, int] = {}
    for name, spellings in columns.items():
        for spelling in map(_plain, spellings):
            if spelling in headings:
                places[name] = headings.index(spelling)
                break
    return places


def _plain(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))
