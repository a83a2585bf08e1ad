"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

# A spreadsheet runs a cell that begins like this. Some begin a new cell at each semicolon.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s'\"]*[=+\-@＝＋－＠])")
_DEFUSED = re.compile(r"(^|[;\t\r\n])'(?=[\s'\"]*[=+\-@＝＋－＠])")


def csv_lines(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> Iterator[str]:
    """A header and the rows. `columns` are by default the first row's. Encode them as UTF-8."""
    remaining = iter(rows)
    if not columns:
        if (first := next(remaining, None)) is None:
            return
        columns, remaining = list(first), chain([first], remaining)
    line = io.StringIO("\ufeff")  # Without it, Excel reads the file in the system's code page.
    line.seek(0, io.SEEK_END)
    writer = csv.writer(line)
    for cells in chain([columns], ([row.get(name) for name in columns] for row in remaining)):
        writer.writerow(map(_cell, cells))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def as_written(cell: str) -> str:
    """The text that `csv_lines` was given for this cell."""
    return _DEFUSED.sub(r"\1", cell) if "'" in cell else cell


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value
