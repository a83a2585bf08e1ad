"""Results go to standard output, as JSON Lines or a table. Everything else goes to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table

Row = Mapping[str, object]

SIGHTING_COLUMNS = ("time", "plate", "confidence", "camera", "lat", "lon", "label", "color", "direction")
_ROWS_PER_TABLE = 500  # Rich measures every row before it prints one.
_WIDEST_TABLE = 10_000  # A narrow terminal wraps a line, where Rich would cut a plate or a time short.

# Markup and emoji codes are off, because plates, cameras and file names are users' text.
messages = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    messages.print("\n".join(map(printable, text.split("\n"))), style=style)


def printable(text: str) -> str:
    """Control characters are spelt out, so that users' text cannot drive the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def emit(rows: Iterable[Row], as_json: bool, columns: Sequence[str], empty: str = "") -> None:
    """Prints every field as JSON, or `columns` as a table. `empty` tells a person that there was no row."""
    if as_json:
        for row in rows:
            print(json.dumps(row))
        return
    remaining = iter(rows)
    page = list(islice(remaining, _ROWS_PER_TABLE))
    if not page and empty:
        say(empty)
    while page:
        table = Table(*(name.replace("_", " ") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
        for row in page:
            table.add_row(*(_cell(row.get(name)) for name in columns))
        Console(markup=False, emoji=False, highlight=False, width=_WIDEST_TABLE).print(table)
        page = list(islice(remaining, _ROWS_PER_TABLE))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return printable(str(round(value, 6) if isinstance(value, float) else value))
