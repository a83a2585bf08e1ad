"""Geohashes as 40-bit integers: the eight characters of the usual text form, about 38 by 19 m.

Bits of longitude and latitude alternate, so a rectangle is given by the geohashes of its south-west and
north-east corners, and all of its points have geohashes between those two. They are stored, so `encode`
must never change.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area

Span = tuple[int, int]
"""The first and last geohash of a range, or a rectangle's south-west and north-east corners."""

_STEPS = 1 << 20
_LAT_BITS = 0x55_5555_5555
_LON_BITS = _LAT_BITS << 1
_SPREAD = [int(f"{n:b}", 4) for n in range(1024)]  # A zero before each of ten bits.
_SPREAD_ARRAY = np.array(_SPREAD, np.int64)
_HALVINGS = 4


def encode(lat: float, lon: float) -> int:
    return _spread((lon + 180) / 360) << 1 | _spread((lat + 90) / 180)


def encode_each(lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.int64]:
    steps = np.array([(lon + 180) / 360, (lat + 90) / 180]) * _STEPS
    whole = steps.astype(np.int64).clip(0, _STEPS - 1)
    spread = _SPREAD_ARRAY[whole >> 10] << 20 | _SPREAD_ARRAY[whole & 1023]
    geohashes: NDArray[np.int64] = spread[0] << 1 | spread[1]
    return geohashes


def rectangles(area: Area) -> list[Span]:
    return [(encode(part.south, part.west), encode(part.north, part.east)) for part in area.parts()]


def overlap(a: Span, b: Span) -> Span | None:
    """The rectangle that two rectangles share."""
    south, north = max(a[0] & _LAT_BITS, b[0] & _LAT_BITS), min(a[1] & _LAT_BITS, b[1] & _LAT_BITS)
    west, east = max(a[0] & _LON_BITS, b[0] & _LON_BITS), min(a[1] & _LON_BITS, b[1] & _LON_BITS)
    return (south | west, north | east) if south <= north and west <= east else None


def cover(shapes: Iterable[Span], most: int) -> list[Span]:
    """At most `most` ranges, in order and apart, that hold every geohash in these rectangles."""
    pieces = list(shapes)
    for _ in range(_HALVINGS):
        pieces = [half for piece in pieces for half in _halves(piece)]
    ranges: list[Span] = []
    for first, last in sorted(pieces):
        if ranges and first <= ranges[-1][1] + 1:
            ranges[-1] = (ranges[-1][0], max(last, ranges[-1][1]))
        else:
            ranges.append((first, last))
    if len(ranges) <= most:
        return ranges
    gaps = [(before[1], after[0]) for before, after in pairwise(ranges)]
    widest = sorted(gaps, key=lambda gap: gap[0] - gap[1])[: most - 1]
    ends = [ranges[0][0], *(end for gap in sorted(widest) for end in gap), ranges[-1][1]]
    return list(zip(ends[::2], ends[1::2], strict=True))


def _spread(fraction: float) -> int:
    # Rounding cannot put two points out of order here, which is all that searches rely on.
    step = min(int(fraction * _STEPS), _STEPS - 1)
    return _SPREAD[step >> 10] << 20 | _SPREAD[step & 1023]


def _halves(rectangle: Span) -> list[Span]:
    """Cuts along the coarsest geohash border that runs through it, unless its range holds nothing else."""
    first, last = rectangle
    differing = first ^ last
    if differing == last - first and differing & (differing + 1) == 0:
        return [rectangle]
    border = 1 << (differing.bit_length() - 1)
    finer = (_LAT_BITS if border & _LAT_BITS else _LON_BITS) & (border - 1)
    return [(first, last & ~border | finer), (first & ~finer | border, last)]
