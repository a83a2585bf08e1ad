"""Marks what one camera's sightings became in the fault drill. Times are UTC seconds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

Span = tuple[float, float]
GLIMPSE_S = 1.0
"""A pass is inside a gap if less than this much of its plate's time in view lies outside."""


class Sample(NamedTuple):
    """An end of frame on `frameinfo`."""

    time_s: float
    stream: str
    is_gap: bool


@dataclass(frozen=True)
class Marks:
    lost: list[str]
    excused: list[str]
    duplicated: list[str]
    """A plate key for each sighting too many."""


def reported_gaps(samples: Iterable[Sample]) -> list[Span]:
    """From the last frame before a gap record, or a change of stream, to the first after it."""
    ordered = sorted(samples)
    frames = [(index, sample) for index, sample in enumerate(ordered) if not sample.is_gap]
    return [
        (before.time_s, after.time_s)
        for (i, before), (j, after) in pairwise(frames)
        if j > i + 1 or before.stream != after.stream
    ]


def mark(
    expected: Mapping[str, Span], found: Iterable[str], gaps: Sequence[Span], outages: Sequence[Span]
) -> Marks:
    """`expected` has when each plate key was in view. A gap excuses only as far as it lies in an outage."""
    counts = Counter(found)
    blind = [(max(gap[0], out[0]), min(gap[1], out[1])) for gap in gaps for out in outages]
    missing = [key for key in expected if not counts[key]]
    excused = [key for key in missing if _outside_s(expected[key], blind) < GLIMPSE_S]
    duplicated = [key for key, count in counts.items() for _ in range(count - 1)]
    return Marks([key for key in missing if key not in excused], excused, duplicated)


def _outside_s(span: Span, covers: Iterable[Span]) -> float:
    (reached, end), outside_s = span, 0.0
    for first, last in sorted(covers):
        if first < last and first < end:
            outside_s += max(first - reached, 0)
            reached = max(reached, last)
    return outside_s + max(end - reached, 0)
