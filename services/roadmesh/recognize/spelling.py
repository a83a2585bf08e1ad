"""Reads what a close-up says, in one row or several."""

from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from roadmesh.domain.boxes import Image
from roadmesh.domain.plates import plate_key
from roadmesh.inference.text import Line, Reading, TextReader
from roadmesh.recognize.closeup import CloseUp, tighten
from roadmesh.recognize.lines import block_of, halves_of, rows_with
from roadmesh.recognize.vote import Ballot, vote
from roadmesh.recognize.wording import SHORT, are_rows_of_one_plate

_LEGIBLE, _CLEAR = 0.8, 0.98
_FITTED_WEIGHT = 1.5
_SQUARE_ASPECT = 1.8


@dataclass(frozen=True)
class Spelling:
    reading: Reading
    line: Line
    """It holds all the rows, in the close-up's pixels."""
    tight: Line | None = None
    """A single row, fitted to its dark characters."""


def spell(reader: TextReader, close: CloseUp) -> Spelling:
    main = _row(reader, close.pixels, close.line)
    known, rows = [main], close.rows if main.reading.text else []
    if len(rows) < 2 and (halves := _halves(reader, close, main.reading)):
        main = Spelling(halves[0].reading + halves[1].reading, close.line)
        known, rows = halves, rows_with(halves[0].line, [halves[1].line, *close.others])
    if len(rows) <= len(known):
        return main
    first, *others = (
        (next((one for one in known if one.line is row), None) or _row(reader, close.pixels, row)).reading
        for row in rows
    )
    return Spelling(sum(others, first), block_of(rows)) if are_rows_of_one_plate([first, *others]) else main


def _halves(reader: TextReader, close: CloseUp, whole: Reading) -> list[Spelling]:
    """The two rows that the finder has marked as one line, if it has."""
    is_square = close.line.strength > _LEGIBLE and close.line.width < _SQUARE_ASPECT * close.line.height
    if not is_square or (len(whole.text) >= 2 and min(whole.confidences) >= _CLEAR):
        return []
    lines = halves_of(close.line)
    readings = reader.read(close.pixels, lines)
    legible = all(len(half.text) >= 2 and min(half.confidences) >= _LEGIBLE for half in readings)
    # Either half of a single row can be legible too.
    differ = Levenshtein.normalized_similarity(*(plate_key(half.text) for half in readings)) < 0.5
    return list(map(Spelling, readings, lines)) if legible and differ else []


def _row(reader: TextReader, pixels: Image, line: Line) -> Spelling:
    """Unless the first reading is clear, the line is cut in other ways too, and the readings vote."""
    tight = tighten(pixels, line)
    fitted = tight or replace(line, height=0.75 * line.height)
    (first,) = reader.read(pixels, [fitted])
    if not first.text or (min(first.confidences) >= _CLEAR and len(first.text) > SHORT):
        return Spelling(first, line, tight)
    cuts = [replace(fitted, height=1.25 * fitted.height), replace(line, width=line.width + 0.4 * line.height)]
    readings = [reading for reading in (first, *reader.read(pixels, cuts)) if reading.text]
    verdict = vote([Ballot(r.text, r.confidences, _FITTED_WEIGHT if r is first else 1) for r in readings])
    raw = next((r for r in readings if r.text == verdict.text), first).raw
    return Spelling(Reading(verdict.text, verdict.shares, raw), line, tight)
