"""How the lines of text on and around a plate stand to each other."""

from collections.abc import Sequence

import numpy as np

from roadmesh.inference.text import Line

_ALIKE = 0.68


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


def is_under(upper: Line, lower: Line) -> bool:
    """Whether the two could be the rows of a two-line plate: short, alike in height, and close."""
    along, across = _offset(upper, lower)
    height = (upper.height + lower.height) / 2
    short = max(upper.width, lower.width) < 4.5 * height
    return (
        short and _alike(upper, lower) and 0.6 * height < across < 1.4 * height and abs(along) < 0.8 * height
    )


def is_small_print(line: Line, main: Line) -> bool:
    """A state's name, a slogan or a dealer's frame: smaller text just above or below the main line."""
    along, across = _offset(main, line)
    return (
        line.height < _ALIKE * main.height and abs(across) < 1.3 * main.height and abs(along) < main.width / 2
    )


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
