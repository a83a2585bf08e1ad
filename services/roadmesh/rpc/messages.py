"""Between the values that roadmesh works with and the messages of query.proto."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import TypeVar

from roadmesh.domain.area import Area
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.sighting import Sighting
from roadmesh.v1 import query_pb2 as pb

_T = TypeVar("_T")
PAGE = 500  # A message for each row would cost more than reading the row.
_FIELDS = [field.name for field in fields(Sighting) if field.name not in ("corrected", "original")]
_OPTIONAL = {field.name for field in pb.Sighting.DESCRIPTOR.fields if field.has_presence}


def pages(items: Iterable[_T]) -> Iterator[list[_T]]:
    """At least one, so that an answer with nothing in it can still say what was searched."""
    remaining = chunks(items, PAGE)
    yield next(remaining, [])
    yield from remaining


def sendable(text: str) -> str:
    """Protobuf takes only Unicode, and a command's arguments can hold any bytes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{text!r} is not valid text") from None
    return text


def to_area(area: Area) -> pb.Area:
    corners = [pb.Corner(lat=lat, lon=lon) for lat, lon in area.polygon.corners] if area.polygon else []
    return pb.Area(south=area.south, west=area.west, north=area.north, east=area.east, polygon=corners)


def from_area(area: pb.Area) -> Area:
    if area.polygon:
        return Area.inside([(corner.lat, corner.lon) for corner in area.polygon])
    return Area(area.south, area.west, area.north, area.east)


def to_period(period: Period) -> pb.Period:
    return pb.Period(
        from_ms=period.from_ms if period.from_ms > ALWAYS.from_ms else None,
        to_ms=period.to_ms if period.to_ms < ALWAYS.to_ms else None,
        present=period.present,
    )


def from_period(period: pb.Period) -> Period:
    ends = (
        period.from_ms if period.HasField("from_ms") else ALWAYS.from_ms,
        period.to_ms if period.HasField("to_ms") else ALWAYS.to_ms,
    )
    # The planner adds to these, and the stores hold 64 bits.
    from_ms, to_ms = (min(max(end, ALWAYS.from_ms), ALWAYS.to_ms) for end in ends)
    return Period(from_ms, to_ms, period.present)


def to_sighting(sighting: Sighting) -> pb.Sighting:
    return pb.Sighting(**{name: getattr(sighting, name) for name in _FIELDS}, corrected=sighting.corrections)


def from_sighting(message: pb.Sighting) -> Sighting:
    values = {name: getattr(message, name) for name in _FIELDS}
    values.update((name, None) for name in _OPTIONAL if not message.HasField(name))
    return Sighting(**values, corrected=",".join(message.corrected))
