"""A plate in a spreadsheet's cell, which takes whatever it can for a number, a date or a time."""

import re

from roadmesh.domain.errors import InputError
from roadmesh.domain.sheets import as_written

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_WOULD_CHANGE = re.compile(
    rf"(?![1-9]\d{{0,10}}$)\d[\d ./:-]*(?:E-?\d+| ?[AP]M?)?|[\d ./-]*{_MONTH}[A-Z]{{0,6}}[\d ./-]*\d"
    rf"|\d[\d ./-]*{_MONTH}[A-Z]{{0,6}}",
    re.IGNORECASE,
)
_MADE_A_DATE = re.compile(rf"\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d")
_NO_VALUE = re.compile(r"#?N/A|#[A-Z/0]+[!?]|#{2,}", re.IGNORECASE)
# As programs write a cell that must stay text, and a whole number in a column of fractions.
_WRAPPED = re.compile(r"'(.+)|=\"(.+)\"|(\d+)\.0")


def plate_cell(plate: str) -> str:
    """With an apostrophe before one such as 0012, 1E5 or MAR 1."""
    return f"'{plate}" if _WOULD_CHANGE.fullmatch(plate) else plate


def plate_in(cell: str) -> str:
    if cell.isalnum():
        return cell
    if _MADE_A_DATE.fullmatch(cell):
        raise InputError(f"{cell!r} is a plate that a spreadsheet has made a date; format its column as text")
    if _NO_VALUE.fullmatch(cell):
        raise InputError(f"it has no plate, but {cell[:20]!r}")
    wrapped = _WRAPPED.fullmatch(cell := as_written(cell))
    return "".join(wrapped.groups("")) if wrapped else cell
