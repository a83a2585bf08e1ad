"""Between the client's values and the messages."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from roadmesh.client.values import Box, Camera, Cell, Coverage, Gap, Match, Row, Sighting
from roadmesh.domain.area import Area
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import moment_of, to_ms
from roadmesh.rpc.messages import from_area, from_sighting, to_area
from roadmesh.v1 import control_pb2, index_pb2, query_pb2, records_pb2


def aware(moment: datetime) -> datetime:
    if moment.utcoffset() is None:
        raise InputError(f"{moment.isoformat()} has no time zone; give it a tzinfo")
    return moment


def several(texts: Iterable[str]) -> Iterable[str]:
    """One string is one choice, and not its letters."""
    return [texts] if isinstance(texts, str) else texts


def search(area: Area | None, start: datetime | None, end: datetime | None, present: bool) -> dict[str, Any]:
    """The fields that the requests of all searches have."""
    from_ms, to_ms_ = (None if moment is None else to_ms(aware(moment)) for moment in (start, end))
    period = query_pb2.Period(from_ms=from_ms, to_ms=to_ms_, present=present)
    return {"area": area and to_area(area), "period": period}


def position(at: tuple[float, float] | None, bearing_deg: float | None) -> records_pb2.Position | None:
    if at is None and bearing_deg is not None:
        raise InputError("bearing_deg needs `at`")
    return None if at is None else records_pb2.Position(lat=at[0], lon=at[1], bearing_deg=bearing_deg)


def row(given: Row) -> index_pb2.ImportRequest.Row:
    return index_pb2.ImportRequest.Row(
        plate=given.plate,
        time_ms=to_ms(aware(given.time)),
        lat=given.lat,
        lon=given.lon,
        camera=given.camera,
        label=given.label,
        color=given.color,
        last_seen_ms=None if given.last_seen is None else to_ms(aware(given.last_seen)),
        confidence=given.confidence,
    )


def sighting(message: query_pb2.Sighting) -> Sighting:
    found = from_sighting(message)
    same = ("id", "track", "plate", "confidence", "lat", "lon", "camera", "label", "color", "direction")
    return Sighting(
        **{
            name: getattr(found, name)
            for name in (*same, "heading", "final", "mobile", "recording", "source")
        },
        time=moment_of(found.time_ms),
        last_seen=moment_of(found.last_seen_ms),
        amended=bool(found.amended),
        corrected=bool(found.corrected),
        offset_s=None if found.offset_ms is None else found.offset_ms / 1000,
    )


def sightings(page: query_pb2.SightingsResponse | query_pb2.TrajectoryResponse) -> Iterator[Sighting]:
    return map(sighting, page.sightings)


def match(found: query_pb2.SearchResponse.Match) -> Match:
    return Match(sighting=sighting(found.sighting), difference=found.difference or None)


def coverage(found: query_pb2.Coverage) -> Coverage:
    gaps = tuple(
        Gap(
            camera=gap.camera if gap.HasField("camera") else None,
            start=moment_of(gap.from_ms) if gap.HasField("from_ms") else None,
            end=moment_of(gap.to_ms) if gap.HasField("to_ms") else None,
            reason=enum_word(query_pb2.Coverage.Reason, gap.reason),
        )
        for gap in found.gaps
    )
    return Coverage(
        summary=found.summary, watched=found.watched, hidden_sources=found.hidden_sources, gaps=gaps
    )


def cell(found: query_pb2.CongestionResponse.Cell) -> Cell:
    return Cell(
        row=found.row,
        col=found.col,
        vehicles=found.vehicles,
        level=found.level,
        no_data=found.no_data,
        area=from_area(found.area),
    )


def box(rect: records_pb2.Rect) -> Box:
    return rect.x, rect.y, rect.width, rect.height


def camera(found: control_pb2.Camera) -> Camera:
    place = found.position
    return Camera(
        id=found.id,
        name=found.name or None,
        url=found.url or None,
        at=(place.lat, place.lon) if found.HasField("position") else None,
        bearing_deg=place.bearing_deg if place.HasField("bearing_deg") else None,
        nmea_url=found.nmea_url or None,
        paused=found.paused,
        group=found.group,
    )
