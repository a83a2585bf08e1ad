"""What queries read, and what they give."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import lru_cache, partial
from typing import Any, NamedTuple, Protocol

from roadmesh.domain.boxes import Box
from roadmesh.domain.plates import plate_key


class Kind(Enum):
    NAME = "text as it is"
    WORD = "text in lower case"
    PLATE = "a plate key"
    ZONES = "a set of names in lower case"
    NUMBER = "a double"


KINDS = {
    **dict.fromkeys(("id", "camera"), Kind.NAME),
    **dict.fromkeys(("label", "color", "direction", "heading"), Kind.WORD),
    "plate": Kind.PLATE,
    "zone": Kind.ZONES,
    **dict.fromkeys(("confidence", "xmin", "ymin", "xmax", "ymax", "width", "height"), Kind.NUMBER),
    **dict.fromkeys(("area", "center_x", "center_y"), Kind.NUMBER),
}


class Observation(NamedTuple):
    """One detection, or one sighting. None is unknown, which in a frame no number is. Use `observe`."""

    id: str
    camera: str | None
    label: str | None
    color: str | None
    direction: str | None
    heading: str | None
    plate: str | None
    zone: frozenset[str]
    confidence: float | None
    xmin: float | None
    ymin: float | None
    xmax: float | None
    ymax: float | None
    width: float | None
    height: float | None
    area: float | None
    center_x: float | None
    center_y: float | None
    # Queries cannot test the rest.
    plate_text: str | None
    sighting: str
    recording: str
    tick: int


NO_ZONES = frozenset[str]()


@lru_cache(1024)
def as_word(text: str | None) -> str | None:
    """Neither case nor the way that an accent was encoded matters."""
    return unicodedata.normalize("NFC", text.casefold()) if text else None


def observe(
    id: str,
    tick: int,
    label: str | None,
    confidence: float | None,
    box: Box | None,
    *,
    color: str | None = None,
    plate: str | None = None,
    direction: str | None = None,
    heading: str | None = None,
    camera: str | None = None,
    zone: frozenset[str] = NO_ZONES,
    sighting: str = "",
    recording: str = "",
) -> Observation:
    """Empty text is unknown. `box` is xyxy."""
    words = map(as_word, (label, color, direction, heading))
    sizes: tuple[float | None, ...] = (None,) * 9
    if box:
        left, top, right, bottom = box
        width, height = right - left, bottom - top
        sizes = (*box, width, height, width * height, (left + right) / 2, (top + bottom) / 2)
    key = plate_key(plate) or None if plate else None
    fields = (
        id,
        camera or None,
        *words,
        key,
        zone,
        confidence,
        *sizes,
        plate or None,
        sighting,
        recording,
        tick,
    )
    return Observation._make(fields)


def shown(observation: Observation, attribute: str) -> Any:
    """As a column gives it."""
    if attribute == "box":
        return [observation.xmin, observation.ymin, observation.width, observation.height]
    if attribute == "zone":
        return sorted(observation.zone)
    return observation.plate_text if attribute == "plate" else getattr(observation, attribute)


class Match(NamedTuple):
    query: str
    """The key that it was given."""
    tick: int
    """For totals, the last tick of their window."""
    objects: Sequence[Observation]
    """In variable order. Totals have none."""
    totals: Mapping[str, Any] | None = None
    """By column."""


as_match: Callable[[tuple[str, int, Sequence[Observation], None]], Match] = partial(tuple.__new__, Match)
"""Takes a third of the time of the constructor, which is most of what a match costs."""


class Lists(Protocol):
    def holds(self, watchlist: str, key: str, near: bool) -> bool:
        """Whether the list has an entry for this plate key that has not expired."""
        ...
