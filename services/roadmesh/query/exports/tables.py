"""Answers as rows, the same for the command line and for files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from roadmesh.domain.enums import enum_word
from roadmesh.domain.sighting import sighting_row
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import from_sighting
from roadmesh.v1 import query_pb2 as pb

Row = dict[str, Any]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[Any], Iterable[Row]]
    """Of one message of the answer."""


def gap_row(gap: pb.Coverage.Gap) -> Row:
    is_placed = gap.HasField("position")
    return {
        "camera": _optional(gap, "camera"),
        "from": format_time(gap.from_ms) if gap.HasField("from_ms") else None,
        "to": format_time(gap.to_ms) if gap.HasField("to_ms") else None,
        "reason": enum_word(pb.Coverage.Reason, gap.reason),
        "lat": gap.position.lat if is_placed else None,
        "lon": gap.position.lon if is_placed else None,
    }


def _sighting(message: pb.Sighting) -> Row:
    return sighting_row(from_sighting(message))


def _trajectory(page: pb.TrajectoryResponse) -> Iterator[Row]:
    doubts = defaultdict(list)
    for doubt in page.doubts:
        doubts[doubt.sighting_id].append(doubt.text)
    return (_sighting(one) | {"doubts": doubts[one.id]} for one in page.sightings)


def _matches(page: pb.SearchResponse) -> Iterator[Row]:
    for match in page.matches:
        kind = enum_word(pb.SearchResponse.Match.Kind, match.kind)
        yield _sighting(match.sighting) | {
            "match": kind if match.kind else None,
            "score": round(match.score, 3),
            "difference": match.difference or None,
        }


def _counts(reply: pb.CountResponse) -> Iterator[Row]:
    total = {name: getattr(reply, name) for name in ("vehicles", "identified", "unidentified", "no_data")}
    yield {"of": "all", **total, "watched": round(reply.coverage.watched, 3)}
    if reply.HasField("split"):
        split = reply.split
        parts = [(f"type {label}", count) for label, count in sorted(split.labels.items())]
        parts += [
            ("moving", split.moving),
            ("parked", split.parked),
            ("motion unknown", split.motion_unknown),
        ]
        parts += [("fixed cameras or imports", split.fixed), ("mobile cameras", split.mobile)]
        yield from ({"of": name, "vehicles": count, "no_data": reply.no_data} for name, count in parts)
    for step in reply.steps:
        ends = {"from": format_time(step.from_ms), "to": format_time(step.to_ms)}
        watched = {"no_data": step.no_data, "watched": round(step.watched, 3)}
        yield {"of": "step", **ends, "vehicles": step.vehicles, **watched}


def _cells(page: pb.CongestionResponse) -> Iterator[Row]:
    for cell in page.cells:
        area = cell.area
        yield {
            **{"row": cell.row, "col": cell.col, "vehicles": cell.vehicles, "level": cell.level},
            **{"no_data": cell.no_data, "watched": round(cell.watched, 3)},
            **{"in_view_s": _rounded(cell, "in_view_s", 1), "delay": _rounded(cell, "delay", 2)},
            **{"south": area.south, "west": area.west, "north": area.north, "east": area.east},
        }


def _routes(page: pb.JourneysResponse) -> Iterator[Row]:
    for route in page.routes:
        start, end = route.origin_position, route.destination_position
        yield {
            **{"origin": route.origin, "destination": route.destination, "trips": route.trips},
            **{
                name: round(getattr(route, name), 1)
                for name in ("median_s", "fast_s", "slow_s", "distance_m")
            },
            **{"origin_lat": start.lat, "origin_lon": start.lon},
            **{"destination_lat": end.lat, "destination_lon": end.lon},
        }


def _companions(reply: pb.CompanionsResponse) -> Iterator[Row]:
    for one in reply.companions:
        yield {
            **{"plate": one.plate, "places": one.places, "of_places": reply.places},
            "cameras": list(dict.fromkeys(seen.camera for seen in one.sightings if seen.camera)),
            "times": [format_time(seen.time_ms) for seen in one.sightings],
        }


def _clones(reply: pb.ClonesResponse) -> Iterator[Row]:
    for found in reply.findings:
        pair = {"first": _sighting(found.first), "second": _sighting(found.second)}
        yield {
            **{"plate": found.first.plate, "distance_m": round(found.distance_m), "gap_s": found.gap_s},
            **{"speed_kmh": _rounded(found, "speed_kmh", 0), "pairs": found.pairs},
            "doubts": [doubt.text for doubt in found.doubts],
            **{f"{which}_{name}": row[name] for which, row in pair.items() for name in _OF_A_PAIR},
        }


def _optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def _rounded(message: Any, name: str, decimals: int) -> float | None:
    return round(getattr(message, name), decimals) if message.HasField(name) else None


_SIGHTING = tuple(_sighting(pb.Sighting()))
_OF_A_PAIR = ("id", "time", "camera", "lat", "lon", "confidence", "label", "color")

TABLES = {
    "sightings": Table(_SIGHTING, lambda page: map(_sighting, page.sightings)),
    "trajectory": Table((*_SIGHTING, "doubts"), _trajectory),
    "search": Table((*_SIGHTING, "match", "score", "difference"), _matches),
    "count": Table(
        ("of", "from", "to", "vehicles", "identified", "unidentified", "no_data", "watched"), _counts
    ),
    "congestion": Table(tuple(next(_cells(pb.CongestionResponse(cells=[{}])))), _cells),
    "journeys": Table(tuple(next(_routes(pb.JourneysResponse(routes=[{}])))), _routes),
    "companions": Table(tuple(next(_companions(pb.CompanionsResponse(companions=[{}])))), _companions),
    "clones": Table(tuple(next(_clones(pb.ClonesResponse(findings=[{}])))), _clones),
}
"""By the question's name in ExportRequest."""
