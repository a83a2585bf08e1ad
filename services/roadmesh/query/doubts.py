"""Reasons to think that a sighting is not of the vehicle that its plate names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from roadmesh.domain.geo import distance_m
from roadmesh.domain.labels import TYPE_OF_LABEL, labels_like
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.travel import MAX_SPEED_KMH, beyond_reach
from roadmesh.v1.query_pb2 import Doubt

WEAK_CONFIDENCE = 0.9

_USUAL_FROM_SIGHTINGS = 10_000
_TYPE_OF_STYLE = {style: label for label in TYPE_OF_LABEL for style in labels_like(label)}


class Move(NamedTuple):
    first: Sighting
    second: Sighting

    @property
    def distance_m(self) -> float:
        return distance_m(self.first.lat, self.first.lon, self.second.lat, self.second.lon)

    @property
    def gap_s(self) -> float:
        return max(0, self.second.time_ms - self.first.last_seen_ms) / 1000

    @property
    def speed_kmh(self) -> float | None:
        return self.distance_m / self.gap_s * 3.6 if self.gap_s else None

    def is_too_fast(self, speed_kmh: float = MAX_SPEED_KMH) -> bool:
        return bool(beyond_reach(self.distance_m, self.gap_s, speed_kmh))


def moves(sightings: Iterable[Sighting]) -> Iterator[Move]:
    """To each of a plate's sightings, from the earlier one that ended last. The oldest is its own start.

    That is not always the one just before: a car may stay parked while its twin passes several cameras.
    """
    latest = None
    for sighting in sightings:
        yield Move(latest or sighting, sighting)
        if latest is None or sighting.last_seen_ms >= latest.last_seen_ms:
            latest = sighting


def too_fast_doubt(move: Move) -> Doubt:
    when = f"{move.gap_s:,.0f} s earlier: {move.speed_kmh:,.0f} km/h" if move.gap_s else "at the same time"
    text = f"The plate was {move.distance_m / 1000:,.1f} km away {when}."
    return Doubt(sighting_id=move.second.id, kind=Doubt.KIND_TOO_FAST, text=text)


class Usual:
    """A plate's commonest colour and type. Of two that are as common, the one seen first."""

    def __init__(self, sightings: Sequence[Sighting]) -> None:
        self._colors = Counter(filter(None, (sighting.color for sighting in sightings)))
        self._types = Counter(filter(None, map(_type_of, sightings)))

    def doubts(self, sighting: Sighting) -> Iterator[Doubt]:
        if sighting.confidence is not None and sighting.confidence < WEAK_CONFIDENCE:
            text = f"The plate was read weakly, with confidence {sighting.confidence:.2f}."
            yield Doubt(sighting_id=sighting.id, kind=Doubt.KIND_WEAK_READ, text=text)
        for kind, name, value, seen in (
            (Doubt.KIND_OTHER_COLOR, "colour", sighting.color, self._colors),
            (Doubt.KIND_OTHER_TYPE, "type", _type_of(sighting), self._types),
        ):
            if value and seen and value != (usual := max(seen, key=seen.__getitem__)):
                text = f"Its {name} is {value}, but {usual} in {seen[usual]:,} of {seen.total():,} sightings."
                yield Doubt(sighting_id=sighting.id, kind=kind, text=text)


def with_usual(sightings: Iterator[Sighting]) -> tuple[Usual, Iterator[Sighting]]:
    """What is usual in a plate's sightings, and the same sightings again."""
    head = list(islice(sightings, _USUAL_FROM_SIGHTINGS))
    return Usual(head), chain(head, sightings)


def _type_of(sighting: Sighting) -> str | None:
    label = sighting.label
    return None if label in (None, "vehicle") else _TYPE_OF_STYLE.get(label or "", label)
