"""How the lines of text on and around a plate stand to each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roadmesh.inference.text import Line

_ALIKE = 0.68
_MAX_ROWS = 3


def join_pieces(lines: Sequence[Line]) -> list[Line]:
    """Joins lines of one height that follow each other, as on either side of an emblem."""
    joined: list[Line] = []
    for line in sorted(lines, key=lambda line: line.centre[0]):
        before = next((i for i, other in enumerate(joined) if _follows(other, line)), None)
        if before is None:
            joined.append(line)
        else:
            joined[before] = Line.around(np.vstack([joined[before].corners, line.corners]))
    return joined


def rows_with(line: Line, others: Sequence[Line]) -> list[Line]:
    """From the top, the line and those that could be further rows of its plate."""
    rows = [line]
    for _ in range(_MAX_ROWS - 1):
        below = [other for other in others if _is_under(rows[-1], other)]
        above = [other for other in others if _is_under(other, rows[0])]
        rows = [*rows, below[0]] if below else [*above[:1], *rows]
    return rows


def block_of(rows: Sequence[Line]) -> Line:
    """One rectangle round them all, in the direction of the longest."""
    longest = max(rows, key=lambda row: row.width)
    axes = np.array([longest.along, longest.across])
    corners = np.vstack([row.corners for row in rows]) @ axes.T
    width, height = np.ptp(corners, axis=0).tolist()
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2 @ axes
    return Line(centre, longest.along, width, height, max(row.strength for row in rows))


def halves_of(line: Line) -> list[Line]:
    """Where two rows would be within it, since it has a margin."""
    step = 0.19 * line.height * line.across
    return [replace(line, centre=line.centre + side * step, height=0.46 * line.height) for side in (-1, 1)]


def is_small_print(line: Line, main: Line) -> bool:
    """A state's name, a slogan or a dealer's frame: smaller text just above or below the main line."""
    along, across = _offset(main, line)
    return (
        line.height < _ALIKE * main.height and abs(across) < 1.3 * main.height and abs(along) < main.width / 2
    )


def _is_under(upper: Line, lower: Line) -> bool:
    """Rows of one plate are short, alike in height, and close."""
    along, across = _offset(upper, lower)
    height = (upper.height + lower.height) / 2
    short = max(upper.width, lower.width) < 5 * height
    return short and _alike(upper, lower) and 0.6 < across / height < 1.75 and abs(along) < 0.8 * height


def _follows(first: Line, second: Line) -> bool:
    along, across = _offset(first, second)
    height = max(first.height, second.height)
    gap = along - (first.width + second.width) / 2
    return _alike(first, second) and abs(across) < 0.35 * height and gap < 0.25 * height


def _alike(a: Line, b: Line) -> bool:
    return min(a.height, b.height) > _ALIKE * max(a.height, b.height)


def _offset(a: Line, b: Line) -> tuple[float, float]:
    """From a's centre to b's, along and across the longer one, whose direction is the surer."""
    longer = max(a, b, key=lambda line: line.width)
    step = b.centre - a.centre
    return float(step @ longer.along), float(step @ longer.across)
